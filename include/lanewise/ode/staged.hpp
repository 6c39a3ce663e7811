#pragma once

#include <lanewise/ode/integrator_base.hpp>
#include <lanewise/solver.hpp>
#include <lanewise/sparsity.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace lanewise::ode {

/// The lanes in flight, which are some of the caller's in no fixed order. All is in the device's memory, and
/// valid only during the callback.
template <class T>
struct Points {
  Index count;
  const Index* lanes;   ///< Which of the caller's lanes each is.
  const T* t;           ///< Each one's own time.
  Batch<const T> y;     ///< Each one's state, which may be NaN in a step that is going to be rejected.
  CUstream_st* stream;  ///< On a GPU, a callback enqueues its work here, and need not wait for it.
};

/// M y' = f(t, y), as callbacks that are made from the thread that called advance.
template <class T>
struct StagedModel {
  /// Writes lane k of `out` for point k.
  using Callback = std::function<void(const Points<T>& points, Batch<T> out)>;

  Sparsity sparsity;  ///< Of the Jacobian and the mass together. It also gives the number of states.
  Callback slope;
  /// Its `out` has the entries of `sparsity`, set to zero. Without it, difference quotients take two slopes
  /// for each colour of the pattern.
  Callback jacobian{};
  Callback time_derivative{};  ///< Without it, a difference quotient takes two slopes,
  bool autonomous = false;     ///< unless this says that the slope does not depend on the time.
  std::vector<T> mass{};       ///< On the host, with the entries of `sparsity`. Empty means the identity.
  std::vector<Event> events{};
  Callback event_values{};
};

template <class T>
struct Staging {
  /// The most lanes in flight, which sets the size of the workspace. 0 suits the device.
  Index most_live_lanes = 0;
  /// Any solver on the same device. The integrator gives it its shape. The default is our LU.
  std::shared_ptr<LinearSolver<T>> solver{};
};

/// Integrates a model of any size whose functions are the caller's own kernels or loops. T is double or
/// float.
template <class T>
class LANEWISE_API StagedIntegrator : public IntegratorBase<T> {
 public:
  /// Takes all the memory that advance needs.
  StagedIntegrator(const Device& device, Index lanes, const StagedModel<T>& model,
                   const Options& options = {}, const Staging<T>& staging = {});

  /// Moves each lane's state in y from one time to the other, and waits for the device. A failed lane's
  /// becomes NaN. An exception from a callback cancels the lanes that are not done, and then leaves this
  /// call.
  void advance(Batch<T> y, const Time<T>& from, const Time<T>& to) { this->run(y, {}, from, to); }
};

}  // namespace lanewise::ode
