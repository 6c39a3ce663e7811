// LAPACK's factorisations over a batch: Eigen's on the CPU, and cuBLAS's and cuSOLVER's on a GPU. They get
// only finite entries whose squares are in range, and the tasks around them judge what they return.
#pragma once

#include <lanewise/device.hpp>

#include <memory>

#include "core/arena.hpp"
#include "dense/tasks/lanes.hpp"

namespace lanewise::detail::dense {

enum class RoutineName { potrf, geqrf, heev };

/// Each routine works in place on `a`, and on the lower triangle if it needs only one.
template <class T>
struct Arguments {
  Lanes<T> a;
  int* info = nullptr;          ///< potrf: the failed column plus 1, or 0. heev: 0 if it converged.
  T* tau = nullptr;             ///< geqrf
  RealOf<T>* values = nullptr;  ///< heev
  bool with_vectors = true;     ///< heev
};

template <class T>
class Routine {
 public:
  virtual ~Routine() = default;

  /// After the arguments' own arrays were reserved. A run of potrf or geqrf may have fewer lanes.
  virtual void reserve(Arena& /*arena*/, const Device& /*device*/, const Arguments<T>& /*arguments*/) {}
  virtual void run(const Device& device, const Arguments<T>& arguments) = 0;
};

template <class T>
using RoutinePtr = std::unique_ptr<Routine<T>>;

template <class T>
RoutinePtr<T> make_eigen_routine(RoutineName name);

template <class T>
RoutinePtr<T> make_vendor_routine(RoutineName name);

template <class T>
RoutinePtr<T> make_routine([[maybe_unused]] const Device& device, RoutineName name) {
#if LANEWISE_WITH_CUDA
  if (device.is_gpu()) return make_vendor_routine<T>(name);
#endif
  return make_eigen_routine<T>(name);
}

}  // namespace lanewise::detail::dense
