#pragma once

#include <lanewise/device.hpp>

#include "dense/spectrum/hermitian.hpp"

namespace lanewise::detail::cuda {

template <class T>
struct Spectra {
  dense::Hermitian<T> a;
  Batch<RealOf<T>> values;
  MatrixBatch<T> vectors;  ///< No columns if they are not wanted.
  LaneStatus* status;
};

template <class T>
bool spectrum_fits_on_chip(Index n, std::size_t shared_per_block);

/// In one kernel, which needs no memory of its own.
template <class T>
void decompose_on_chip(const Device& device, const Spectra<T>& spectra);

}  // namespace lanewise::detail::cuda
