#include "core/statuses.hpp"

#include "runtime/cuda/runtime.hpp"

namespace lanewise::detail {

Report Statuses::summarise() {
  const LaneStatus* const status = data();
  Tally tally;
  if (device_.is_gpu() && lanes_ > 0) {
    auto* const scratch = reinterpret_cast<Tally*>(data() + lanes_);
    cuda::enqueue_tally(device_, status, lanes_, scratch);
    device_.copy(&tally, scratch, sizeof tally);
  } else {
    for (Index lane = 0; lane < lanes_; ++lane) {
      if (status[lane].fell_back) ++tally.fell_back;
      if (status[lane].reason != Reason::none && tally.failed++ == 0) {
        tally.first_from_end = static_cast<unsigned long long>(lanes_ - lane);
      }
    }
  }

  Report report{.failed = static_cast<Index>(tally.failed), .fell_back = static_cast<Index>(tally.fell_back)};
  if (!report.ok()) {
    report.first_lane = lanes_ - static_cast<Index>(tally.first_from_end);
    LaneStatus first;
    device_.copy(&first, status + report.first_lane, sizeof first);
    report.reason = first.reason;
    report.position = first.position;
  }
  return report;
}

}  // namespace lanewise::detail
