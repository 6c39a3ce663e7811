// What a backend implements, and what it is given.
#pragma once

#include <lanewise/device.hpp>
#include <lanewise/solver.hpp>
#include <lanewise/status.hpp>

#include <cstddef>
#include <memory>

#include "core/arena.hpp"
#include "core/operands.hpp"

namespace lanewise::detail {

/// A shape, and the options in force. `factors` is `single` only for double.
struct Problem {
  Index n = 0;
  Index lanes = 0;
  std::size_t scalar_bytes = 0;
  Pivoting pivoting = Pivoting::partial;
  Precision factors = Precision::working;
  bool is_complex = false;

  template <class T>
  static Problem of(Index n, Index lanes) {
    return {.n = n, .lanes = lanes, .scalar_bytes = sizeof(T), .is_complex = kIsComplex<T>};
  }
};

/// All that the choice of a backend may know about a device.
struct Hardware {
  bool gpu = false;
  int threads = 1;                   ///< On the CPU.
  std::size_t shared_per_block = 0;  ///< On a GPU: the most shared memory that a block can ask for.
};

/// One way to factor and solve. Arguments are already valid, there is at least one lane, and the device's GPU
/// is current. Each call names its device, because the stream may change between calls.
template <class T>
class Backend {
 public:
  virtual ~Backend() = default;

  /// Takes all the memory it will need. Called twice: to measure, and then with the allocation.
  virtual void reserve(Arena& arena) = 0;

  /// Writes every lane's status, and leaves a failed lane so that it solves to NaN. There may be fewer lanes
  /// than in the Problem, and later solves then have that many.
  virtual void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) = 0;

  virtual void solve(const Device& device, const RightHandSides<T>& b) = 0;
};

template <class T>
using BackendPtr = std::unique_ptr<Backend<T>>;

}  // namespace lanewise::detail
