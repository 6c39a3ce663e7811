#include "dense/lapack/routines.hpp"

#include <algorithm>
#include <vector>

#include "dense/lapack/cuda/pointer_task.hpp"
#include "runtime/cuda/libraries.hpp"

namespace lanewise::detail::dense {
namespace {

using namespace cuda;

template <class T>
T** pointers_to(Arena& arena, const Device& device, T* first, Index stride, Index lanes) {
  T** const pointers = arena.take<T*>(lanes);
  if (pointers) run_on_gpu(device, {lanes, 1}, PointToLanes<T>{first, stride, pointers});
  return pointers;
}

/// Whether a cuSOLVER call for each lane should beat cuBLAS's batched call, which leaves the GPU idle on a
/// few large lanes. An estimate, for geqrf, whose crossovers have not been measured.
bool suits_a_loop(Index rows, Index lanes) { return lanes * 32 < rows; }

/// A grid's second and third dimensions stop here, and with them some of the libraries' batches.
constexpr Index kGridLimit = 65'535;

template <class T>
class Potrf final : public Routine<T> {
 public:
  void reserve(Arena& arena, const Device& device, const Arguments<T>& arguments) override {
    const Lanes<T>& a = arguments.a;
    matrices_ = pointers_to(arena, device, a.data, a.entries(), a.count);
    if (!arena.only_measures()) handle_ = make_cusolver();
  }

  void run(const Device& device, const Arguments<T>& arguments) override {
    const Lanes<T>& a = arguments.a;
    set_stream(handle_, device.stream());
    for_each_batch(a.count, kGridLimit, [&](Index first, int lanes) {
      check(Routines<T>::potrf_batched(handle_.get(), CUBLAS_FILL_MODE_LOWER, a.rows,
                                       native(matrices_ + first), a.rows, arguments.info + first, lanes),
            "potrfBatched");
    });
  }

 private:
  CusolverHandle handle_;
  T** matrices_ = nullptr;
};

template <class T>
class Geqrf final : public Routine<T> {
 public:
  void reserve(Arena& arena, const Device& device, const Arguments<T>& arguments) override {
    const Lanes<T>& a = arguments.a;
    if (suits_a_loop(a.rows, a.count)) {
      if (!cusolver_) cusolver_ = make_cusolver();
      check(Routines<T>::geqrf_workspace(cusolver_.get(), a.rows, a.cols, native(a.data), a.rows,
                                         &work_entries_),
            "sizing geqrf's workspace");
      work_ = arena.take<T>(work_entries_);
      ignored_info_ = arena.take<int>(1);
    } else {
      matrices_ = pointers_to(arena, device, a.data, a.entries(), a.count);
      taus_ = pointers_to(arena, device, arguments.tau, a.cols, a.count);
      if (!arena.only_measures()) cublas_ = make_cublas();
    }
  }

  void run(const Device& device, const Arguments<T>& arguments) override {
    const Lanes<T>& a = arguments.a;
    if (cusolver_) {
      set_stream(cusolver_, device.stream());
      for (Index lane = 0; lane < a.count; ++lane) {
        check(Routines<T>::geqrf(cusolver_.get(), a.rows, a.cols, native(a.column(lane, 0)), a.rows,
                                 native(arguments.tau + lane * a.cols), native(work_), work_entries_,
                                 ignored_info_),
              "geqrf");
      }
      return;
    }
    set_stream(cublas_, device.stream());
    for_each_batch(a.count, INT_MAX / a.rows, [&](Index first, int lanes) {
      int info = 0;
      check(Routines<T>::geqrf_batched(cublas_.get(), a.rows, a.cols, native(matrices_ + first), a.rows,
                                       native(taus_ + first), &info, lanes),
            "geqrfBatched");
    });
  }

 private:
  CublasHandle cublas_;
  CusolverHandle cusolver_;
  T** matrices_ = nullptr;
  T** taus_ = nullptr;
  T* work_ = nullptr;
  int work_entries_ = 0;
  int* ignored_info_ = nullptr;  ///< It tells only of wrong arguments.
};

void destroy_settings(syevjInfo_t settings) { LANEWISE_CUSOLVER(cusolverDnDestroySyevjInfo)(settings); }
void destroy_params(cusolverDnParams_t params) { LANEWISE_CUSOLVER(cusolverDnDestroyParams)(params); }

/// XsyevBatched where cuSOLVER has it, and otherwise Jacobi's method.
template <class T>
class Heev final : public Routine<T> {
 public:
  Heev() : handle_(make_cusolver()) {
    syevjInfo_t settings = nullptr;
    check(LANEWISE_CUSOLVER(cusolverDnCreateSyevjInfo)(&settings), "creating syevj's settings");
    settings_.reset(settings);
    cusolverDnParams_t params = nullptr;
    check(LANEWISE_CUSOLVER(cusolverDnCreateParams)(&params), "creating cuSOLVER's parameters");
    params_.reset(params);
  }

  void reserve(Arena& arena, const Device& /*device*/, const Arguments<T>& arguments) override {
    const Index most = std::min(batch_limit(arguments.a), arguments.a.count);
    Arguments<T> any = arguments;
    for (const bool with_vectors : {false, true}) {
      any.with_vectors = with_vectors;
      for (const Index lanes : {most, (arguments.a.count - 1) % most + 1})
        grow_workspace(any, static_cast<int>(lanes));
    }
    work_ = arena.take<std::byte>(static_cast<Index>(work_bytes_));
  }

  void run(const Device& device, const Arguments<T>& arguments) override {
    const int n = arguments.a.rows;
    set_stream(handle_, device.stream());
    for_each_batch(arguments.a.count, batch_limit(arguments.a), [&](Index first, int lanes) {
      T* const a = arguments.a.column(first, 0);
      RealOf<T>* const values = arguments.values + first * n;
#if CUSOLVER_VERSION >= 11701
      // In CUDA 12.6 it is reported to read its workspace before it writes it.
      check(cudaMemsetAsync(work_, 0, work_bytes_, device.stream()), "clearing a workspace");
      check(LANEWISE_CUSOLVER(cusolverDnXsyevBatched)(handle_.get(), params_.get(), mode(arguments), kLower,
                                                      n, kType, a, n, kRealType, values, kType, work_,
                                                      work_bytes_, host_work_.data(), host_work_.size(),
                                                      arguments.info + first, lanes),
            "XsyevBatched");
#else
      check(Routines<T>::heevj_batched(handle_.get(), mode(arguments), kLower, n, native(a), n, values,
                                       native(reinterpret_cast<T*>(work_)),
                                       static_cast<int>(work_bytes_ / sizeof(T)), arguments.info + first,
                                       settings_.get(), lanes),
            "syevjBatched");
#endif
    });
  }

 private:
  static constexpr cublasFillMode_t kLower = CUBLAS_FILL_MODE_LOWER;
  static constexpr cudaDataType kType = Routines<T>::kType;
  static constexpr cudaDataType kRealType = Routines<RealOf<T>>::kType;

  static cusolverEigMode_t mode(const Arguments<T>& arguments) {
    return arguments.with_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
  }

  /// Both routines count their workspace in 32 bits, and XsyevBatched fails from about 32,000 lanes.
  static Index batch_limit(const Lanes<T>& a) {
    return std::clamp<Index>((Index{1} << 25) / a.entries(), 1, 4096);
  }

  void grow_workspace(const Arguments<T>& arguments, int lanes) {
    const int n = arguments.a.rows;
#if CUSOLVER_VERSION >= 11701
    std::size_t on_gpu = 0;
    std::size_t on_host = 0;
    check(LANEWISE_CUSOLVER(cusolverDnXsyevBatched_bufferSize)(
              handle_.get(), params_.get(), mode(arguments), kLower, n, kType, arguments.a.data, n, kRealType,
              arguments.values, kType, &on_gpu, &on_host, lanes),
          "sizing XsyevBatched's workspace");
    work_bytes_ = std::max(work_bytes_, on_gpu);
    host_work_.resize(std::max(host_work_.size(), on_host));
#else
    int entries = 0;
    check(Routines<T>::heevj_workspace(handle_.get(), mode(arguments), kLower, n, native(arguments.a.data), n,
                                       arguments.values, &entries, settings_.get(), lanes),
          "sizing syevjBatched's workspace");
    work_bytes_ = std::max(work_bytes_, entries * sizeof(T));
#endif
  }

  CusolverHandle handle_;
  Owned<syevjInfo_t, destroy_settings> settings_;
  Owned<cusolverDnParams_t, destroy_params> params_;
  std::byte* work_ = nullptr;
  std::size_t work_bytes_ = 0;
  std::vector<std::byte> host_work_;
};

}  // namespace

template <class T>
RoutinePtr<T> make_vendor_routine(RoutineName name) {
  if (name == RoutineName::potrf) return std::make_unique<Potrf<T>>();
  if (name == RoutineName::geqrf) return std::make_unique<Geqrf<T>>();
  return std::make_unique<Heev<T>>();
}

#define LANEWISE_INSTANTIATE(T) template RoutinePtr<T> make_vendor_routine(RoutineName);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::dense
