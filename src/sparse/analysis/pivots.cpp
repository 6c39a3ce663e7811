// Chooses the pivots that all lanes share, by trying candidates on a few of the lanes.
#include <lanewise/buffer.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sparse/analysis/matching.hpp"
#include "sparse/backends.hpp"
#include "sparse/columns.hpp"

namespace lanewise::detail::sparse {
namespace {

constexpr Index kSamples = 8;

/// A lane's matrix, in the order of its Pattern.
template <class T>
using Sample = std::vector<T>;

/// Spread evenly over the batch, without those that hold a NaN or an infinity.
template <class T>
std::vector<Sample<T>> take_samples(const Pattern& pattern, const Device& device, Matrices<T> a,
                                    Index lanes) {
  const Index taken = std::min(lanes, kSamples);
  const Index count = std::ssize(pattern.entries);
  for (Index* stride : {&a.values.lane_stride, &a.mass.lane_stride, &a.lane_gamma_stride}) {
    *stride *= lanes / taken;
  }
  std::vector<Source> sources(count);
  for (int entry = 0; entry < count; ++entry) sources[entry] = source_of(pattern, entry);
  const Buffer<Source> device_sources(device, sources);
  Buffer<T> listed(device, taken * count);
  write_out<T>(device, {a, taken, device_sources.data(), count, listed.data()});

  const std::vector<T> all = listed.to_host();
  std::vector<Sample<T>> samples;
  for (auto first = all.begin(); first != all.end(); first += count) {
    if (std::all_of(first, first + count, is_finite<T>)) samples.emplace_back(first, first + count);
  }
  return samples;
}

/// Returns the lane's slots, or nothing if the lane failed or these pivots do not suit it.
template <Rule R, class T>
std::vector<T> try_factoring(const Plan& plan, const HostLayout& layout, const Sample<T>& sample) {
  std::vector<T> added(layout.n);  // The diagonal entries that only the identity fills.
  for (int entry = plan.pattern.given; entry < std::ssize(sample); ++entry) {
    added[plan.pattern.entries[entry].row] = sample[entry];
  }
  const auto read = [&](int p) {
    const int entry = layout.sources[p].entry();
    return entry >= 0 ? sample[entry] : added[layout.row_order[layout.input_rows[p]]];
  };
  std::vector<T> values(layout.slots);
  std::vector<T> work(2 * layout.n);
  Verdict<T> verdict{};
  const Layout viewed = view(layout);
  Columns<R, Alone, T> columns{{}, viewed, values.data(), work.data()};
  columns.factor(read, work.data() + layout.n, &verdict, plan.limits<T>());
  const LaneStatus status = verdict.status(columns.layout);
  const bool good = R == Rule::eliminate ? !status.fell_back : status.reason == Reason::none;
  return good ? values : std::vector<T>();
}

template <class T>
Index count_suited(const Plan& plan, const std::vector<Sample<T>>& samples) {
  return std::ranges::count_if(samples, [&](const Sample<T>& sample) {
    return !try_factoring<Rule::eliminate>(plan, plan.layout, sample).empty();
  });
}

/// The pivots whose product is largest, on average over the samples. They tend to keep the fill low.
template <class T>
Outline largest_pivots(const Plan& plan, const std::vector<Sample<T>>& samples) {
  std::vector<double> log_sizes(plan.pattern.entries.size());
  for (const Sample<T>& sample : samples) {
    for (std::size_t entry = 0; entry < sample.size(); ++entry) {
      log_sizes[entry] += std::log(std::abs(sample[entry]) + kSmallestPivot<T>) / std::ssize(samples);
    }
  }
  const Matching matching = match(plan.pattern.n, plan.pattern.entries, log_sizes);
  return outline(plan.pattern, matching.pivot_rows, Rule::eliminate, plan.ordering);
}

/// The pivots that partial pivoting chose for a lane. They survive cancellation, which a matching cannot see.
template <class T>
Outline own_pivots(const Plan& plan, const std::vector<T>& pivoted) {
  const HostLayout& layout = plan.fallback;
  std::vector<int> rows = layout.row_order;
  std::vector<int> pivot_rows(layout.n);
  for (int k = 0; k < layout.n; ++k) {
    std::swap(rows[k], rows[static_cast<int>(pivoted[layout.notes + k])]);
    pivot_rows[layout.column_order[k]] = rows[k];
  }
  return outline_in_order(plan.pattern, pivot_rows, Rule::eliminate, layout.column_order);
}

}  // namespace

template <class T>
PlanPtr with_better_pivots(const Plan& plan, const Device& device, const Matrices<T>& a, Index lanes) {
  const std::vector<Sample<T>> samples = take_samples(plan.pattern, device, a, lanes);
  Index most_suited = count_suited(plan, samples);
  PlanPtr best;
  const auto consider = [&](const Outline& pivots, bool tests_diagonal) {
    if (pivots.entries > kMostEntries) return;
    const auto candidate = std::make_shared<Plan>(plan);
    candidate->layout = lay_out(plan.pattern, pivots);
    candidate->tests_diagonal = tests_diagonal;
    if (const Index suited = count_suited(*candidate, samples); suited > most_suited) {
      most_suited = suited;
      best = candidate;
    }
  };

  if (most_suited < std::ssize(samples)) consider(largest_pivots(plan, samples), true);
  if (2 * most_suited >= std::ssize(samples) || plan.fallback.slots == 0) return best;
  for (const Sample<T>& sample : samples) {
    if (const std::vector<T> pivoted = try_factoring<Rule::pivot>(plan, plan.fallback, sample);
        !pivoted.empty()) {
      consider(own_pivots(plan, pivoted), false);
      break;
    }
  }
  return best;
}

#define LANEWISE_INSTANTIATE(T) \
  template PlanPtr with_better_pivots(const Plan&, const Device&, const Matrices<T>&, Index);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse
