#pragma once

#include <lanewise/ode.hpp>

#include "subject.hpp"

namespace lanewise::ode_tests {

template <class Model, class T>
class Fused final : public Subject<T> {
 public:
  Fused(const Device& device, Index lanes, const ode::Options& options)
      : integrator_(device, lanes, options) {}

  ode::IntegratorBase<T>& integrator() override { return integrator_; }
  void advance(Batch<T> y, Batch<const T> p, const ode::Time<T>& from, const ode::Time<T>& to) override {
    integrator_.advance(y, p, from, to);
  }

 private:
  ode::Integrator<Model, T> integrator_;
};

template <class Model, class T>
std::unique_ptr<Subject<T>> make_fused(const Device& device, Index lanes, const ode::Options& options) {
  return std::make_unique<Fused<Model, T>>(device, lanes, options);
}

#define LANEWISE_SUBJECT(Model, T) \
  template std::unique_ptr<Subject<T>> make_fused<Model, T>(const Device&, Index, const ode::Options&)

}  // namespace lanewise::ode_tests
