#include "sparse/cuda/solve_tables.hpp"

#include <algorithm>

namespace lanewise::detail::sparse::cuda {
namespace {

void add_band(const HostLayout& layout, int band, bool down, std::vector<SlotList>& lists) {
  const std::vector<int>& starts = down ? layout.lower : layout.upper;
  const int first_reached = down ? band : 0;
  const int reached = down ? ceil_div(layout.n, kWarp) - band : band + 1;
  const int depth = columns_in_flight(reached);
  const int columns = std::min(layout.n - band * kWarp, kWarp);
  const auto own =
      lists.insert(lists.end(), Index{ceil_div(columns, depth)} * kListsInFlight * kWarp, SlotList{});
  for (int step = 0; step < columns; ++step) {
    const int column = band * kWarp + (down ? step : columns - 1 - step);
    for (int slot = starts[column]; slot < starts[column + 1]; ++slot) {
      const int row = layout.rows[slot];
      const int item = step % depth * reached + row / kWarp - first_reached;
      const int list = step / depth * kListsInFlight + item / SlotList::kCount;
      own[list * kWarp + row % kWarp].slots[item % SlotList::kCount] = static_cast<std::uint16_t>(slot);
    }
  }
}

}  // namespace

std::vector<Segment> segments_of(const HostLayout& layout) {
  std::vector<Segment> segments;
  const auto add_column = [&](const std::vector<int>& starts, int j) {
    for (int first = starts[j]; first < starts[j + 1]; first += kWarp) {
      segments.push_back({first, static_cast<std::uint16_t>(std::min(kWarp, starts[j + 1] - first)),
                          static_cast<std::uint16_t>(j)});
    }
  };
  for (int j = 0; j < layout.n; ++j) add_column(layout.lower, j);
  for (int j = layout.n - 1; j >= 0; --j) add_column(layout.upper, j);
  segments.resize((ceil_div<std::size_t>(segments.size(), kSegmentsInFlight) + 2) * kSegmentsInFlight);
  return segments;
}

std::vector<SlotList> slot_lists_of(const HostLayout& layout) {
  std::vector<SlotList> lists;
  const int bands = ceil_div(layout.n, kWarp);
  for (int band = 0; band < bands; ++band) add_band(layout, band, true, lists);
  for (int band = bands - 1; band >= 0; --band) add_band(layout, band, false, lists);
  return lists;
}

}  // namespace lanewise::detail::sparse::cuda
