#include "sparse/cuda/schedule.hpp"

#include <lanewise/kernel/detail/block/footprint.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <span>
#include <utility>

namespace lanewise::detail::sparse::cuda {
namespace {

/// On an H100, a dense tail of m steps takes as long as m^3 / kTailSpeedUp terms.
constexpr Index kTailSpeedUp = 15;
constexpr int kSlotsPerWarp = 512;
/// Threads do not share a sum of so few terms.
constexpr Index kShortSum = 4;
/// What a chunk costs apart from its terms, in fetches of those.
constexpr int kChunkOverhead = 2;

struct Split {
  int tail;
  Index terms;  ///< Of the head.
};

Split cheapest_split(const HostLayout& layout, int largest_tail) {
  const int n = layout.n;
  std::vector<Index> step_terms(n);
  Index terms = 0;
  for (int slot = layout.upper[0]; slot < layout.upper[n]; ++slot) {
    const int k = layout.rows[slot];
    step_terms[k] += layout.lower[k + 1] - layout.lower[k];
    terms += layout.lower[k + 1] - layout.lower[k];
  }
  const auto cost = [](Split split) {
    return split.terms + Index{split.tail} * split.tail * split.tail / kTailSpeedUp;
  };
  Split best{0, terms};
  for (int tail = 1; tail <= std::min(largest_tail, n - 1); ++tail) {
    terms -= step_terms[n - tail];
    if (tail % detail::cuda::shared::kSide == 0 && cost({tail, terms}) < cost(best)) best = {tail, terms};
  }
  return best;
}

/// What a slot needs: its terms, as slots, and the level from which they are all ready.
struct Sum {
  std::vector<Term> terms;
  int row = 0;
  int column = 0;
  int level = 0;  ///< Zero if the given value is already the last.
};

std::vector<Sum> sums_of(const HostLayout& layout, int head) {
  std::vector<Sum> sums(layout.slots);
  std::vector<int> slot_in_row(layout.n);
  for (int j = 0; j < layout.n; ++j) {
    const auto in_column = [&](const auto& visit) {
      for (int slot = layout.upper[j]; slot < layout.upper[j + 1]; ++slot) visit(slot);
      visit(j);
      for (int slot = layout.lower[j]; slot < layout.lower[j + 1]; ++slot) visit(slot);
    };
    in_column([&](int slot) { slot_in_row[layout.rows[slot]] = slot; });
    in_column([&](int slot) {
      Sum& sum = sums[slot];
      const int k = sum.row = layout.rows[slot];
      sum.column = j;
      if (k == j) sum.level = std::max(sum.level, 1);
      if (k > j && j < head) sum.level = std::max(sum.level, sums[j].level + 1);
      if (k >= std::min(j, head)) return;
      for (int lower = layout.lower[k]; lower < layout.lower[k + 1]; ++lower) {
        Sum& later = sums[slot_in_row[layout.rows[lower]]];
        later.terms.push_back({lower, slot});
        later.level = std::max(later.level, std::max(sum.level, sums[lower].level) + 1);
      }
    });
  }
  return sums;
}

/// One warp's.
struct Program {
  std::vector<Chunk> chunks;
  std::vector<Target> targets;
  std::vector<Terms> terms;
  int load = 0;  ///< In the current level.
};

class Scheduler {
 public:
  Scheduler(const Analysis& analysis, int tail, int most_cells)
      : layout_(analysis.layout),
        head_(layout_.n - tail),
        sums_(sums_of(layout_, head_)),
        cells_(layout_.slots) {
    made_.tail = tail;
    made_.on_chip = std::min(layout_.slots, most_cells);
    made_.warps = std::clamp<int>(std::bit_ceil(static_cast<unsigned>(layout_.slots / kSlotsPerWarp)), 1,
                                  kMostHeadWarps);
    place_cells();
    list_entries(analysis.pattern);
    list_slots();
    list_levels();
  }

  HostSchedule take() { return std::move(made_); }

 private:
  [[nodiscard]] bool in_tail(int slot) const {
    return std::min(sums_[slot].row, sums_[slot].column) >= head_;
  }

  /// The tail's slots are no terms of any sum, so they are the first to stay off the chip.
  void place_cells() {
    std::vector<int> slots = natural_order(layout_.slots);
    std::ranges::sort(slots.begin() + layout_.n, slots.end(), {},
                      [&](int slot) { return std::pair(in_tail(slot), slot); });
    for (int cell = 0; cell < layout_.slots; ++cell) {
      cells_[slots[cell]] = cell < made_.on_chip ? cell : ~slots[cell];
    }
  }

  void list_entries(const Pattern& pattern) {
    made_.given = pattern.given;
    made_.entries = static_cast<int>(pattern.entries.size());
    for (const auto [row, column] : reordered(pattern.entries, layout_.row_order, layout_.column_order)) {
      const bool on_given_diagonal = layout_.row_order[row] == layout_.column_order[column];
      made_.of_entries.push_back(2 * cells_[slot_of(layout_, row, column)] + (on_given_diagonal ? 1 : 0));
    }
  }

  void list_slots() {
    for (int slot = 0; slot < layout_.slots; ++slot) {
      const int row = sums_[slot].row;
      const int column = sums_[slot].column;
      made_.of_slots.push_back({cells_[slot], row < column && column < head_ ? cells_[column] : kNoCell});
      if (column < head_) continue;
      made_.positions.push_back({static_cast<std::uint8_t>(row < head_ ? Position::kHeadRow : row - head_),
                                 static_cast<std::uint8_t>(column - head_)});
    }
  }

  /// A level's sums depend only on earlier levels. Nothing waits for the tail's, which sort into the fullest
  /// chunks if they all go in the last.
  void list_levels() {
    std::vector<std::vector<int>> levels(std::ranges::max_element(sums_, {}, &Sum::level)->level);
    for (int slot = 0; slot < layout_.slots; ++slot) {
      if (sums_[slot].level > 0)
        (in_tail(slot) ? levels.back() : levels[sums_[slot].level - 1]).push_back(slot);
    }
    std::vector<Program> programs(made_.warps);
    for (std::vector<int>& slots : levels) share_out(slots, programs);

    programs.push_back({std::vector<Chunk>(1), std::vector<Target>(kWarp), std::vector<Terms>(kWarp)});
    for (const Program& program : programs) {
      made_.starts.push_back({static_cast<int>(made_.chunks.size()), static_cast<int>(made_.terms.size())});
      made_.chunks.insert(made_.chunks.end(), program.chunks.begin(), program.chunks.end());
      made_.targets.insert(made_.targets.end(), program.targets.begin(), program.targets.end());
      made_.terms.insert(made_.terms.end(), program.terms.begin(), program.terms.end());
    }
  }

  void share_out(std::vector<int>& slots, std::vector<Program>& programs) const {
    Index terms = 0;
    for (const int slot : slots) terms += length(slot);
    // Threads share a sum that would otherwise hold up its level.
    const int longest = static_cast<int>(std::max(kShortSum, terms / (kWarp * made_.warps)));
    std::ranges::sort(slots, {}, [&](int slot) { return std::pair(-length(slot), slot); });
    for (std::span<const int> rest = slots; !rest.empty();) {
      rest = rest.subspan(add_chunk(*std::ranges::min_element(programs, {}, &Program::load), rest, longest));
    }
    for (Program& program : programs) {
      if (program.chunks.empty()) add_chunk(program, {}, longest);
      ++program.chunks.back().barriers;
      program.load = 0;
    }
  }

  /// Takes the first sums, which are the longest, and returns how many.
  int add_chunk(Program& program, std::span<const int> slots, int longest) const {
    const int most_terms = slots.empty() ? 0 : length(slots[0]);
    int width = 1;
    while (width < kWarp && most_terms > width * longest) width *= 2;
    const int depth = ceil_div(most_terms, width * Terms::kCount);
    program.chunks.push_back({depth, width});
    program.load += depth + kChunkOverhead;
    Terms zeros{};
    std::ranges::fill(zeros.each, Term{made_.on_chip, made_.on_chip});
    const auto terms = program.terms.insert(program.terms.end(), Index{kWarp} * depth, zeros);
    const auto targets = program.targets.insert(program.targets.end(), kWarp, Target{});

    const int count = static_cast<int>(std::min<Index>(kWarp / width, std::ssize(slots)));
    for (int k = 0; k < count; ++k) {
      const Sum& sum = sums_[slots[k]];
      const bool has_pivot = sum.row == sum.column || (sum.row > sum.column && sum.column < head_);
      targets[k * width] = {cells_[slots[k]], has_pivot ? cells_[sum.column] : kNoCell};
      for (int t = 0; const auto [lower, upper] : sum.terms) {
        const auto [turn, thread] = std::div(t++, width);
        terms[turn / Terms::kCount * kWarp + k * width + thread].each[turn % Terms::kCount] = {cells_[lower],
                                                                                               cells_[upper]};
      }
    }
    return count;
  }

  [[nodiscard]] int length(int slot) const { return static_cast<int>(sums_[slot].terms.size()); }

  const HostLayout& layout_;
  int head_;
  std::vector<Sum> sums_;
  std::vector<Cell> cells_;  ///< Of each slot.
  HostSchedule made_;
};

}  // namespace

std::optional<HostSchedule> make_schedule(const Analysis& analysis, int most_cells, int largest_tail) {
  constexpr Index kMostTerms = Index{1} << 22;
  const Split split = cheapest_split(analysis.layout, largest_tail);
  if (split.terms + analysis.layout.slots > kMostTerms) return {};
  return Scheduler(analysis, split.tail, most_cells).take();
}

Schedule upload(const HostSchedule& schedule, Arena& arena, const Device& device) {
  const auto place = [&](const auto& array) { return sparse::upload(array, arena, device); };
  return {.tail = schedule.tail,
          .on_chip = schedule.on_chip,
          .warps = schedule.warps,
          .given = schedule.given,
          .entries = schedule.entries,
          .of_entries = place(schedule.of_entries),
          .of_slots = place(schedule.of_slots),
          .starts = place(schedule.starts),
          .chunks = place(schedule.chunks),
          .targets = place(schedule.targets),
          .terms = place(schedule.terms),
          .positions = place(schedule.positions)};
}

}  // namespace lanewise::detail::sparse::cuda
