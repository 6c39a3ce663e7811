#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/chemistry/detail/bordered.hpp>
#include <lanewise/error.hpp>
#include <lanewise/ode/staged.hpp>

#ifdef __CUDACC__
#include <lanewise/detail/call_cuda.hpp>
#endif

#include <memory>
#include <numeric>
#include <string>
#include <vector>

namespace lanewise::chemistry {

namespace detail {

template <class M, Setup S>
Sparsity bordered_sparsity() {
  constexpr int kStates = Bordered<M, S>::kStates;
  std::vector<Index> starts{0};
  std::vector<Index> rows;
  for (int column = 0; column < kStates; ++column) {
    rows.push_back(0);
    if (column == 0 || column == kStates - 1) {
      for (int row = 1; row < kStates - 1; ++row) rows.push_back(row);
    } else {
      for (int k = M::column_start(column - 1); k < M::column_start(column); ++k)
        rows.push_back(1 + M::entry_row(k));
    }
    rows.push_back(kStates - 1);
    starts.push_back(std::ssize(rows));
  }
  return Sparsity::csc(kStates, starts, rows);
}

#ifdef __CUDACC__
template <class Model, Result R>
__global__ void __launch_bounds__(Model::kThreads)
    reactor_kernel(ode::Points<double> at, Batch<const double> p, Batch<double> out,
                   typename Model::Storage* storage) {
  const Index k = blockIdx.x;
  Model::template by_block<R>(&at.y(k, 0), p.lane(at.lanes[k]), &out(k, 0), storage[k]);
}
#endif

}  // namespace detail

#ifdef __CUDACC__
inline namespace with_kernels {
#else
inline namespace without_kernels {
#endif

/// A Reactor for any number of species, as a model for ode::StagedIntegrator. It has one more state, after
/// the species, which only keeps the Jacobian sparse: start it at 1. `parameters` must outlive the model. On
/// the CPU it is evaluated by one thread.
template <class Mechanism, Setup S = Setup{}>
ode::StagedModel<double> staged_reactor(const Device& device, Batch<const double> parameters) {
  using detail::Result;
  using Model = detail::Bordered<Mechanism, S>;
  using Storage = typename Model::Storage;
  constexpr int kExpected = Parameters<Mechanism, S>::parameters;
  if (parameters.entries != kExpected) {
    throw UsageError("parameters has " + std::to_string(parameters.entries) + " entries a lane, expected " +
                     std::to_string(kExpected));
  }
#ifndef __CUDACC__
  if (device.is_gpu()) throw UsageError("the device is a GPU, but this reactor was not compiled with nvcc");
#endif

  const auto storage = std::make_shared<Buffer<Storage>>(device, 1);
  const auto callback = [&]<Result R>() {
    return [=](const ode::Points<double>& at, Batch<double> out) {
#ifdef __CUDACC__
      if (device.is_gpu() && at.count > 0) {
        if (storage->size() < at.count) *storage = Buffer<Storage>(device.with_stream(at.stream), at.count);
        return detail::call_cuda(device, "launching a reactor's kernel", [&] {
          detail::reactor_kernel<Model, R>
              <<<static_cast<unsigned>(at.count), Model::kThreads, 0, at.stream>>>(at, parameters, out,
                                                                                   storage->data());
          return cudaGetLastError();
        });
      }
#endif
      for (Index k = 0; k < at.count; ++k) {
        Model::template evaluate<R>(detail::OneThread{}, &at.y(k, 0), parameters.lane(at.lanes[k]),
                                    &out(k, 0), *storage->data());
      }
    };
  };
  ode::StagedModel<double> model{.sparsity = detail::bordered_sparsity<Mechanism, S>(),
                                 .slope = callback.template operator()<Result::slope>(),
                                 .jacobian = callback.template operator()<Result::jacobian>(),
                                 .autonomous = true};
  if constexpr (S.ignition) {
    model.events = {{.direction = ode::Direction::rising, .terminal = true}};
    model.event_values = callback.template operator()<Result::event_values>();
  }
  return model;
}

}  // namespace

}  // namespace lanewise::chemistry
