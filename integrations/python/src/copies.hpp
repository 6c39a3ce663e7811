// Copies on a device, in stream order, into the contiguous arrays that Python gets.
#pragma once

#include <lanewise/lanewise.hpp>
#include <lanewise/ode/outcome.hpp>

#include <cstdint>

namespace lanewise::python {

/// By rows.
template <class T>
void copy_matrices(const Device& device, MatrixBatch<const T> from, T* to);

void copy_reasons(const Device& device, Batch<const LaneStatus> from, Reason* to);

/// The members of each lane's LaneResult.
template <class T>
struct ResultColumns {
  ode::Outcome* outcome;
  std::int32_t* steps;
  std::int32_t* rejected;
  std::int32_t* events;
  T* time;
  T* step;
};

template <class T>
void copy_results(const Device& device, Batch<const ode::LaneResult> from, const ResultColumns<T>& to);

}  // namespace lanewise::python
