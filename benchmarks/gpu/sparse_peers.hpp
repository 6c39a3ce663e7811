#pragma once

#include "contestant.hpp"
#include "support/sparse_systems.hpp"

namespace lanewise::bench {

/// A few sparse systems, repeated over a batch on the GPU. Contestants overwrite `x`, which starts as b.
struct SparseTask {
  const support::SparseSystems& few;
  Index lanes;
  double* a;
  double* x;
};

/// cusolverRfBatchAnalyze works in cuSOLVER 11.4 (CUDA 12.2), but crashes in 11.7 and 12.0 (CUDA 13.0).
bool cusolver_rf_works();

/// Its pivots and fill come from KLU, on the first lane.
ContestantPtr make_cusolver_rf(const SparseTask& task);

/// It keeps the order of the rows and columns, and factors again in every solve.
ContestantPtr make_cusolver_qr(const SparseTask& task);

/// KLU's fill-reducing order.
std::vector<int> klu_order(const support::SparseSystems& few);

}  // namespace lanewise::bench
