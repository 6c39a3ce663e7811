#include "dense/lu/table.hpp"

#include <limits>

#include "core/message.hpp"
#include "dense/lu/cpu/backends.hpp"
#include "dense/lu/cuda/backends.hpp"

namespace lanewise {
namespace detail {
namespace {

template <Index Limit = std::numeric_limits<int>::max()>
Index up_to(const Hardware& /*hardware*/) {
  return Limit;
}

using enum cuda::Library;

template <class T, cuda::Library Factors, cuda::Library Solves>
BackendPtr<T> vendor(const Device& device, const Problem& problem) {
  return cuda::make_vendor_lu<T>(device, problem, Factors, Solves);
}

template <class T>
std::vector<std::string> names_on(bool gpu) {
  std::vector<std::string> names;
  for (const auto& row : backend_table<T>()) {
    if (row.on_gpu == gpu && row.make) names.emplace_back(row.name);
  }
  return names;
}

/// What the backends that lack complex lanes are for them. cuBLAS's complex getrfBatched is left out on
/// purpose: it gives wrong factors, and no fault, where the square of a pivot underflows.
template <class T, BackendPtr<RealOf<T>> Make(const Device&, const Problem&)>
constexpr auto only_real() {
  if constexpr (kIsComplex<T>) {
    return nullptr;
  } else {
    return Make;
  }
}

}  // namespace

template <class T>
std::span<const BackendRow<T>> backend_table() {
  using R = RealOf<T>;
  // clang-format off
  static constexpr BackendRow<T> kRows[] = {
    // name             GPU    diagonal single largest n                        constructor
    {"eigen",           false, false,   false, up_to<>,                         cpu::make_eigen_lu<T>},
    {"simd",            false, false,   true,  up_to<cpu::kLargestSimd>,        only_real<T, cpu::make_simd_lu<R>>()},
    {"tiled",           false, false,   false, up_to<>,                         only_real<T, cpu::make_tiled_lu<R>>()},
#if LANEWISE_WITH_CUDA
    {"registers",       true,  false,   true,  up_to<cuda::kLargestRegistersN>, cuda::make_registers_lu<T>},
    {"shared",          true,  true,    true,  cuda::largest_shared_n<R>,       only_real<T, cuda::make_shared_lu<R>>()},
    {"blocked",         true,  false,   false, up_to<cuda::kLargestBlockedN>,   cuda::make_blocked_lu<T>},
    {"cublas",          true,  false,   false, up_to<>,                         only_real<T, vendor<R, cublas, cublas>>()},
    {"cusolver",        true,  false,   false, up_to<>,                         vendor<T, cusolver, cusolver>},
    {"cublas+cusolver", true,  false,   false, up_to<>,                         only_real<T, vendor<R, cublas, cusolver>>()},
    {"cusolver+cublas", true,  false,   false, up_to<>,                         vendor<T, cusolver, cublas>},
#endif
  };
  // clang-format on
  return kRows;
}

template <class T>
const BackendRow<T>& find_backend(std::string_view name, bool on_gpu) {
  for (const auto& row : backend_table<T>()) {
    if (row.name == name && row.on_gpu == on_gpu && row.make) return row;
  }
  std::string known = "auto";
  for (const auto& other : names_on<T>(on_gpu)) known += ", " + other;
  throw UsageError(message("options.backend is \"", name, "\", but ", on_gpu ? "a GPU" : "the CPU",
                           kIsComplex<T> ? " has, for complex lanes: " : " has: ", known));
}

#define LANEWISE_INSTANTIATE(T) template const BackendRow<T>& find_backend(std::string_view, bool);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace detail

template <class T>
std::vector<std::string> backend_names(const Device& device) {
  return detail::names_on<detail::Inner<T>>(device.is_gpu());
}

#define LANEWISE_INSTANTIATE_PUBLIC(T) template std::vector<std::string> backend_names<T>(const Device&);
LANEWISE_FOR_EACH_PUBLIC_SCALAR(LANEWISE_INSTANTIATE_PUBLIC)

}  // namespace lanewise
