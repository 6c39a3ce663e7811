#include "sparse/analysis/sampling.hpp"

#include <lanewise/buffer.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "sparse/analysis/matching.hpp"
#include "sparse/analysis/threshold_pivoting.hpp"
#include "sparse/columns.hpp"
#include "sparse/gather.hpp"

namespace lanewise::detail::sparse {
namespace {

constexpr Index kSamples = 8;
/// Other lanes are sampled, up to so many times, while all the samples are singular or not finite.
constexpr Index kMostRounds = 8;
/// So many regular lanes may each propose their own pivots.
constexpr int kMostProposers = 3;
/// Pivots that stay so far within the limits of the check are likely to suit the lanes that were not sampled.
constexpr int kMargin = 4;

/// A lane's matrix, in the order of its Pattern.
template <class T>
using Sample = std::vector<T>;

/// Spread evenly over the batch from lane `first` on, without those that hold a NaN or an infinity.
template <class T>
std::vector<Sample<T>> take_samples(const Pattern& pattern, const Device& device, Matrices<T> a,
                                    Index first) {
  const Index taken = std::min(a.lanes, kSamples);
  const auto thin_out = [step = a.lanes / taken, first](const T*& data, Index& stride) {
    if (data) data += first * stride;
    stride *= step;
  };
  thin_out(a.values.data, a.values.lane_stride);
  thin_out(a.mass.data, a.mass.lane_stride);
  thin_out(a.lane_gamma, a.lane_gamma_stride);
  a.lanes = taken;

  const Index count = std::ssize(pattern.entries);
  std::vector<Source> sources(count);
  for (int entry = 0; entry < count; ++entry) sources[entry] = source_of(pattern, entry);
  const Buffer<Source> device_sources(device, sources);
  Buffer<T> gathered(device, taken * count);
  gather<T>(device, a, {device_sources.data(), count, gathered.data()});

  const std::vector<T> all = gathered.to_host();
  std::vector<Sample<T>> samples;
  for (auto lane = all.begin(); lane != all.end(); lane += count) {
    if (std::all_of(lane, lane + count, is_finite<T>)) samples.emplace_back(lane, lane + count);
  }
  return samples;
}

/// How well some pivots suit a sample. `tolerable` is for the wider limits of lanes that cannot fall back.
enum class Fit { fails, tolerable, passes, passes_with_margin };

/// For a sample that its matching does not suit, from the least fill to the most. The check has a test in the
/// caller's units too, hence the unscaled ones.
constexpr ThresholdPolicy kAttempts[] = {
    {.threshold = 0.1, .most_delays = 8, .is_scaled = true},
    {.threshold = 0.7, .most_delays = 0, .is_scaled = true},
    {.threshold = 0.7, .most_delays = 0, .is_scaled = false},
    {.threshold = 0.7, .most_delays = 0, .is_scaled = false, .avoids_long_rows = false}};

/// Their factors may be so many times the matching's, or so large. Beyond that, falling back costs less.
constexpr Index kMostExchangeFill = 8;
constexpr Index kSmallFactors = Index{1} << 14;
/// The fill from long pivot rows grows faster than that of the rest, so large lanes fall back instead.
constexpr Index kMostEntriesWithLongRows = Index{1} << 19;

template <class T>
class Search {
 public:
  Search(const Analysis& analysis, std::vector<Sample<T>> samples)
      : analysis_(analysis),
        pattern_(analysis.pattern),
        samples_(std::move(samples)),
        usual_(pivot_rows_of(analysis.layout)),
        entries_(analysis.layout.entries) {
    // The present pivots need no margin. They fill in least, and a shifted diagonal improves as gamma
    // shrinks.
    for (const Sample<T>& sample : samples_) fits_.push_back(fit_of(analysis.layout, sample, 1));
    // A few odd lanes must not make the factors of all the others much larger.
    if (2 * count(fits_, Fit::passes) > std::ssize(samples_)) limit_ = std::min(2 * entries_, kMostEntries);
    choice_.saw_regular_lane = count(fits_, Fit::tolerable) > 0;
  }

  PivotChoice run() {
    int proposers = 0;
    for (std::size_t s = 0; s < samples_.size() && proposers < kMostProposers; ++s) {
      if (fits_[s] >= Fit::passes) {
        vetted_.push_back(s);
      } else if (propose_from(s)) {
        choice_.saw_regular_lane = true;
        ++proposers;
      }
    }
    if (vetted_.size() > 1 && count(fits_, Fit::passes) < std::ssize(samples_)) {
      if (const Matching common = match(vetted_); common.unmatched_row < 0)
        consider(order(common), vetted_[0]);
    }
    return std::move(choice_);
  }

 private:
  static Index count(const std::vector<Fit>& fits, Fit least) {
    return std::ranges::count_if(fits, [least](Fit fit) { return fit >= least; });
  }

  /// Returns whether the sample is regular, as far as can be told.
  bool propose_from(std::size_t s) {
    const Matching matching = match({s});
    if (matching.unmatched_row >= 0) return false;
    const PivotOrder matched = order(matching);
    if (matched.entries > limit_) return true;

    Fit fit = consider(matched, s);
    bool is_regular = fit != Fit::fails;
    const std::vector<double> values(samples_[s].begin(), samples_[s].end());
    const Index limit = std::min(limit_, std::max(kMostExchangeFill * matched.entries, kSmallFactors));
    for (const ThresholdPolicy& policy : kAttempts) {
      if (fit >= (policy.avoids_long_rows ? Fit::passes_with_margin : Fit::passes)) break;
      const std::vector<int> columns = policy.most_delays > 0 ? matched.columns : columns_for_exchanges();
      const Index room = policy.avoids_long_rows ? limit : std::min(limit, kMostEntriesWithLongRows);
      if (auto layout = pivot_by_threshold(pattern_, values, matching, columns, policy, room)) {
        is_regular = true;
        fit = std::max(fit, consider(std::move(*layout), s));
      }
    }
    if (fit != Fit::fails) vetted_.push_back(s);
    return is_regular;
  }

  /// The fallback's order, which limits the fill whatever rows are exchanged.
  [[nodiscard]] std::vector<int> columns_for_exchanges() const {
    std::vector<int> columns = analysis_.fallback.column_order;
    std::erase_if(columns, [](int column) { return column < 0; });  // The links.
    return columns;
  }

  /// The pivots whose product is largest, on average over these samples.
  [[nodiscard]] Matching match(const std::vector<std::size_t>& chosen) const {
    std::vector<double> log_sizes(pattern_.entries.size());
    for (const std::size_t s : chosen) {
      for (std::size_t entry = 0; entry < log_sizes.size(); ++entry) {
        log_sizes[entry] += std::log2(std::abs(double{samples_[s][entry]})) / std::ssize(chosen);
      }
    }
    return match_values(pattern_.n, pattern_.entries, log_sizes, usual_);
  }

  [[nodiscard]] PivotOrder order(const Matching& matching) const {
    return order_pivots(pattern_, matching.pivot_rows, Factorisation::static_lu, analysis_.ordering, limit_);
  }

  Fit consider(const PivotOrder& pivots, std::size_t proposer) {
    return pivots.entries > limit_ ? Fit::fails : consider(lay_out(pattern_, pivots), proposer);
  }

  /// Keeps pivots that suit their proposer, and the samples better than the best so far. Returns the former
  /// fit.
  Fit consider(HostLayout layout, std::size_t proposer) {
    const Fit own = fit_of(layout, samples_[proposer], kMargin);
    if (own == Fit::fails) return own;
    std::vector<Fit> fits(samples_.size(), own);
    for (std::size_t s = 0; s < samples_.size(); ++s) {
      if (s != proposer) fits[s] = fit_of(layout, samples_[s], kMargin);
    }
    // A margin is worth at most twice the fill.
    const auto merit = [weighs_margin = layout.entries <= 2 * entries_](const std::vector<Fit>& of) {
      return std::tuple(count(of, Fit::tolerable), count(of, Fit::passes),
                        weighs_margin ? count(of, Fit::passes_with_margin) : 0);
    };
    if (merit(fits) > merit(fits_)) {
      fits_ = std::move(fits);
      entries_ = layout.entries;
      choice_.better = std::move(layout);
    }
    return own;
  }

  [[nodiscard]] Fit fit_of(const HostLayout& layout, const Sample<T>& sample, T margin) const {
    constexpr GrowthLimits<T> kUsual;
    if (passes(layout, sample, {.growth = {kUsual.diagonal / margin, kUsual.normwise / margin}}))
      return Fit::passes_with_margin;
    if (margin > 1 && passes(layout, sample, {})) return Fit::passes;
    const bool is_last_resort = analysis_.fallback.slots == 0;
    return is_last_resort && passes(layout, sample, analysis_.tolerances<T>()) ? Fit::tolerable : Fit::fails;
  }

  [[nodiscard]] bool passes(const HostLayout& layout, const Sample<T>& sample,
                            const Tolerances<T>& tolerances) const {
    std::vector<T> added(layout.n);  // The diagonal entries that only the identity fills.
    for (int entry = pattern_.given; entry < std::ssize(sample); ++entry) {
      added[pattern_.entries[entry].row] = sample[entry];
    }
    const auto read = [&](int p) {
      const int entry = layout.sources[p].entry();
      return entry >= 0 ? sample[entry] : added[layout.row_order[layout.input_rows[p]]];
    };
    std::vector<T> values(layout.slots);
    std::vector<T> work(2 * layout.n);
    const Layout viewed = view(layout);
    Columns<Factorisation::static_lu, OneThread, T> columns{{}, viewed, values.data(), work.data()};
    return !columns.factor(read, work.data() + layout.n, tolerances).status(viewed, 0, tolerances).fell_back;
  }

  const Analysis& analysis_;
  const Pattern& pattern_;
  std::vector<Sample<T>> samples_;
  std::vector<int> usual_;
  std::vector<Fit> fits_;  ///< Of each sample, with the best pivots so far,
  Index entries_;          ///< whose factors have so many entries.
  Index limit_ = kMostEntries;
  std::vector<std::size_t> vetted_;  ///< The samples that some pivots have factored well.
  PivotChoice choice_;
};

}  // namespace

template <class T>
PivotChoice choose_pivots(const Analysis& analysis, const Device& device, const Matrices<T>& a) {
  const Index taken = std::min(a.lanes, kSamples);
  const Index rounds = std::min(a.lanes - (taken - 1) * (a.lanes / taken), kMostRounds);
  PivotChoice choice;
  for (Index first = 0; first < rounds && !choice.saw_regular_lane; ++first) {
    choice = Search<T>(analysis, take_samples(analysis.pattern, device, a, first)).run();
  }
  return choice;
}

#define LANEWISE_INSTANTIATE(T) \
  template PivotChoice choose_pivots(const Analysis&, const Device&, const Matrices<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse
