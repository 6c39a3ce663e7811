// Functions of NVIDIA's libraries, each loaded at its first call. A program that calls none of a library
// starts and runs without it.
#pragma once

#include <lanewise/error.hpp>

#include <dlfcn.h>

#include "core/message.hpp"

namespace lanewise::detail::cuda {

/// The library stays loaded.
inline void* load_symbol(const char* file, const char* name) {
  void* const library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  void* const symbol = library ? dlsym(library, name) : nullptr;
  if (!symbol) throw DeviceError(message("this call needs ", name, " of ", file, ": ", dlerror()));
  return symbol;
}

#define LANEWISE_QUOTE(text) #text
#define LANEWISE_EXPAND_AND_QUOTE(macro) LANEWISE_QUOTE(macro)

/// Stands for `function`, which the library's header declares, perhaps as a macro for a later version.
#define LANEWISE_ON_DEMAND(file, function)                                                \
  [](auto... forwarded) {                                                                 \
    static void* const symbol =                                                           \
        ::lanewise::detail::cuda::load_symbol(file, LANEWISE_EXPAND_AND_QUOTE(function)); \
    return reinterpret_cast<decltype(&function)>(symbol)(forwarded...);                   \
  }

#define LANEWISE_DRIVER(function) LANEWISE_ON_DEMAND("libcuda.so.1", function)
#define LANEWISE_CUBLAS(function) \
  LANEWISE_ON_DEMAND("libcublas.so." LANEWISE_EXPAND_AND_QUOTE(CUBLAS_VER_MAJOR), function)
#define LANEWISE_CUSOLVER(function) \
  LANEWISE_ON_DEMAND("libcusolver.so." LANEWISE_EXPAND_AND_QUOTE(CUSOLVER_VER_MAJOR), function)

}  // namespace lanewise::detail::cuda
