#include "core/statuses.hpp"

#include <algorithm>

#include "runtime/cuda/runtime.hpp"

namespace lanewise::detail {

Batch<const LaneStatus> Statuses::view(Index lanes, bool are_written) {
  constexpr LaneStatus kNotFactored{.reason = Reason::not_factored};
  if (!are_written && device_.is_gpu()) cuda::enqueue_fill(device_, data(), lanes, kNotFactored);
  if (!are_written && !device_.is_gpu()) std::fill_n(data(), lanes, kNotFactored);
  return contiguous(data(), lanes, 1);
}

Report Statuses::summarise(Index lanes) {
  const LaneStatus* const status = data();
  Tally tally;
  if (device_.is_gpu() && lanes > 0) {
    auto* const scratch = reinterpret_cast<Tally*>(data() + lanes_);
    cuda::enqueue_tally(device_, status, lanes, scratch);
    device_.copy(&tally, scratch, sizeof tally);
  } else {
    for (Index lane = 0; lane < lanes; ++lane) {
      if (status[lane].fell_back) ++tally.fell_back;
      if (status[lane].reason != Reason::none && tally.failed++ == 0) {
        tally.first_from_end = static_cast<unsigned long long>(lanes - lane);
      }
    }
  }

  Report report{.failed = static_cast<Index>(tally.failed), .fell_back = static_cast<Index>(tally.fell_back)};
  if (!report.ok()) {
    report.first_lane = lanes - static_cast<Index>(tally.first_from_end);
    LaneStatus first;
    device_.copy(&first, status + report.first_lane, sizeof first);
    report.reason = first.reason;
    report.position = first.position;
  }
  return report;
}

}  // namespace lanewise::detail
