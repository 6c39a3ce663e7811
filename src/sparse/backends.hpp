// What each device implements for sparse lanes.
#pragma once

#include <algorithm>

#include "sparse/analysis/plan.hpp"

namespace lanewise::detail::sparse {

/// Writes the entry of `sources[k]` in each lane to `out[lane*count + k]`.
template <class T>
struct Listing {
  Matrices<T> a;
  Index lanes;
  const Source* sources;
  Index count;
  T* out;
};

template <class T>
void write_out(const Device& device, const Listing<T>& listing);

template <class T>
void write_out_on_gpu(const Device& device, const Listing<T>& listing);

template <class T>
BackendPtr<T> make_cpu_backend(const Device& device, PlanPtr plan, Index lanes);

template <class T>
BackendPtr<T> make_gpu_backend(const Device& device, PlanPtr plan, Index lanes);

/// A lane that falls back keeps its matrix in place of its factors, and has its pivoted factors in a cache:
/// lane l in place l % places. A solve that finds another lane there factors again. So any number of lanes
/// can fall back, in memory that is a small share of the factors'.
template <class T>
Index fallback_places(const Plan& plan, Index lanes) {
  constexpr Index kLeastBytes = Index{16} << 20;
  constexpr Index kMostPlaces = 512;
  const Index room = std::max(lanes * plan.layout.slots / 8, kLeastBytes / Index{sizeof(T)});
  return std::clamp<Index>(room / std::max(plan.fallback.slots, 1), 1, std::min(lanes, kMostPlaces));
}

/// The status of a lane that could not fall back, or that has a NaN or an infinity in this column.
LANEWISE_PORTABLE LaneStatus unpivoted_status(int column_not_finite) {
  return {.reason = column_not_finite >= 0 ? Reason::not_finite : Reason::unstable,
          .position = column_not_finite};
}

}  // namespace lanewise::detail::sparse
