// From a shape and the caller's options to a backend and its memory.
#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/solver.hpp>

#include <optional>
#include <string>

#include "core/backend.hpp"
#include "core/statuses.hpp"
#include "sparse/analyser.hpp"

namespace lanewise::detail {

/// Throws UsageError for options that no shape could satisfy.
template <class T>
void validate_options(const Options& options, const Hardware& hardware);

/// All that belongs to one set_sparsity.
template <class T>
struct Setup {
  /// Chooses, but takes no memory of the device.
  Setup(const Device& device, const Hardware& hardware, const Options& options, const Sparsity& shape,
        Index lanes);

  [[nodiscard]] Description describe();
  void allocate();

  /// For the release of the memory, and for all that this object enqueues itself.
  void set_stream(CUstream_st* stream);

  /// The next prepare_for chooses the pivots of a sparse LU again.
  void reanalyse() {
    if (analyser) analyser->forget_pivots();
  }

  /// Checks a sparse pattern. The first sparse LU also waits, and changes to pivots that suit these values.
  void prepare_for(const Matrices<T>& a);

  Sparsity sparsity;
  Problem problem;
  std::string_view name;
  std::optional<sparse::Analyser> analyser;  ///< Empty when a dense backend gets dense lanes.
  BackendPtr<T> backend;                     ///< Null for zero lanes.
  Statuses statuses;  ///< Apart from the factors, because they must stay in place when the pivots change.
  Index active_lanes;
  bool factored = false;

 private:
  void choose_sparse(const Hardware& hardware, const Options& options, double tolerance);
  void choose_lu(const Hardware& hardware, const Options& options);

  Device device_;
  Buffer<std::byte> factor_memory_;
  std::string reason_;
};

}  // namespace lanewise::detail
