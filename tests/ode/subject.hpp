// A model under either driver, so that each test runs on both.
#pragma once

#include <lanewise/ode/staged.hpp>

#include <memory>

namespace lanewise::ode_tests {

template <class T>
class Subject {
 public:
  virtual ~Subject() = default;
  virtual ode::IntegratorBase<T>& integrator() = 0;
  virtual void advance(Batch<T> y, Batch<const T> p, const ode::Time<T>& from, const ode::Time<T>& to) = 0;
};

/// The files that include subjects.hpp instantiate this.
template <class Model, class T>
std::unique_ptr<Subject<T>> make_fused(const Device& device, Index lanes, const ode::Options& options);

/// One lane's function on the host.
template <class T>
using LaneFunction = void (*)(T t, const T* y, const T* p, T* out);

/// The callbacks of `model` are filled in. They copy each batch to the host and back.
template <class T>
std::unique_ptr<Subject<T>> make_staged(const Device& device, Index lanes, const ode::Options& options,
                                        ode::StagedModel<T> model, LaneFunction<T> slope,
                                        LaneFunction<T> event_values, const ode::Staging<T>& staging);

}  // namespace lanewise::ode_tests
