// cuBLAS and cuSOLVER for every scalar, with owned handles and checked results.
#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <string_view>
#include <type_traits>

#include "core/scalars.hpp"
#include "runtime/cuda/check.hpp"
#include "runtime/cuda/on_demand.hpp"

namespace lanewise::detail::cuda {

template <class T>
struct Routines;

#define LANEWISE_ROUTINES(T, NativeType, type, X, heevj)                                              \
  template <>                                                                                         \
  struct Routines<T> {                                                                                \
    using Native = NativeType;                                                                        \
    static constexpr cudaDataType kType = type;                                                       \
    static constexpr auto gemm_batched = LANEWISE_CUBLAS(cublas##X##gemmStridedBatched);              \
    static constexpr auto getrf_batched = LANEWISE_CUBLAS(cublas##X##getrfBatched);                   \
    static constexpr auto getrs_batched = LANEWISE_CUBLAS(cublas##X##getrsBatched);                   \
    static constexpr auto geqrf_batched = LANEWISE_CUBLAS(cublas##X##geqrfBatched);                   \
    static constexpr auto getrf_workspace = LANEWISE_CUSOLVER(cusolverDn##X##getrf_bufferSize);       \
    static constexpr auto getrf = LANEWISE_CUSOLVER(cusolverDn##X##getrf);                            \
    static constexpr auto getrs = LANEWISE_CUSOLVER(cusolverDn##X##getrs);                            \
    static constexpr auto geqrf_workspace = LANEWISE_CUSOLVER(cusolverDn##X##geqrf_bufferSize);       \
    static constexpr auto geqrf = LANEWISE_CUSOLVER(cusolverDn##X##geqrf);                            \
    static constexpr auto potrf_batched = LANEWISE_CUSOLVER(cusolverDn##X##potrfBatched);             \
    static constexpr auto heevj_workspace = LANEWISE_CUSOLVER(cusolverDn##heevj##Batched_bufferSize); \
    static constexpr auto heevj_batched = LANEWISE_CUSOLVER(cusolverDn##heevj##Batched);              \
  };

LANEWISE_ROUTINES(float, float, CUDA_R_32F, S, Ssyevj)
LANEWISE_ROUTINES(double, double, CUDA_R_64F, D, Dsyevj)
LANEWISE_ROUTINES(Complex<float>, cuComplex, CUDA_C_32F, C, Cheevj)
LANEWISE_ROUTINES(Complex<double>, cuDoubleComplex, CUDA_C_64F, Z, Zheevj)

/// An array, or an array of pointers, with the libraries' own name for its scalar.
template <class T>
auto* native(T* array) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<typename Routines<std::remove_pointer_t<T>>::Native**>(array);
  } else {
    return reinterpret_cast<typename Routines<T>::Native*>(array);
  }
}

/// Calls `call(first, count)` on pieces of at most `most` lanes.
template <class Call>
void for_each_batch(Index lanes, Index most, const Call& call) {
  for (Index first = 0; first < lanes; first += most)
    call(first, static_cast<int>(std::min(most, lanes - first)));
}

inline void check(cublasStatus_t code, std::string_view action) {
  if (code == CUBLAS_STATUS_SUCCESS) return;
  const std::string text = message(action, ": cuBLAS says: ", LANEWISE_CUBLAS(cublasGetStatusString)(code));
  if (code == CUBLAS_STATUS_ALLOC_FAILED) throw OutOfMemory(text);
  throw DeviceError(text);
}

inline void check(cusolverStatus_t code, std::string_view action) {
  if (code == CUSOLVER_STATUS_SUCCESS) return;
  const std::string text = message(action, ": cuSOLVER's status is ", static_cast<int>(code));
  if (code == CUSOLVER_STATUS_ALLOC_FAILED) throw OutOfMemory(text);
  throw DeviceError(text);
}

template <auto Destroy>
struct DestroyWith {
  void operator()(auto* handle) const { Destroy(handle); }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, DestroyWith<Destroy>>;

inline void destroy_cublas(cublasHandle_t handle) { LANEWISE_CUBLAS(cublasDestroy)(handle); }
inline void destroy_cusolver(cusolverDnHandle_t handle) { LANEWISE_CUSOLVER(cusolverDnDestroy)(handle); }

using CublasHandle = Owned<cublasHandle_t, destroy_cublas>;
using CusolverHandle = Owned<cusolverDnHandle_t, destroy_cusolver>;

inline void set_stream(const CublasHandle& handle, cudaStream_t stream) {
  check(LANEWISE_CUBLAS(cublasSetStream)(handle.get(), stream), "setting the stream");
}

inline void set_stream(const CusolverHandle& handle, cudaStream_t stream) {
  check(LANEWISE_CUSOLVER(cusolverDnSetStream)(handle.get(), stream), "setting the stream");
}

inline CublasHandle make_cublas() {
  cublasHandle_t handle = nullptr;
  check(LANEWISE_CUBLAS(cublasCreate)(&handle), "creating a handle");
  return CublasHandle(handle);
}

inline CusolverHandle make_cusolver() {
  cusolverDnHandle_t handle = nullptr;
  check(LANEWISE_CUSOLVER(cusolverDnCreate)(&handle), "creating a handle");
  return CusolverHandle(handle);
}

}  // namespace lanewise::detail::cuda
