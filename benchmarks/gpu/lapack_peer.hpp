#pragma once

#include "contestant.hpp"

namespace lanewise::bench {

/// The arrays that every LAPACK-like peer needs.
class LapackPeer : public Contestant {
 public:
  explicit LapackPeer(const Task& task)
      : task_(task),
        n_(static_cast<int>(task.workload.n())),
        lanes_(static_cast<int>(task.lanes())),
        per_lane_(static_cast<int>(task.per_lane)),
        lu_(gpu_, task.lanes() * n_ * n_),
        pivots_(gpu_, task.lanes() * n_),
        info_(gpu_, lanes_),
        matrices_(lane_pointers(lu_.data(), lanes_, Index{n_} * n_)),
        vectors_(lane_pointers(task.b.data, lanes_, Index{n_} * per_lane_)) {}

  void prepare() override { gpu_.copy(lu_.data(), task_.workload.matrices(), lu_.size() * sizeof(double)); }

 protected:
  Device gpu_ = Device::cuda();
  Task task_;
  int n_;
  int lanes_;
  int per_lane_;
  Buffer<double> lu_;
  Buffer<int> pivots_;
  Buffer<int> info_;
  Buffer<double*> matrices_;
  Buffer<double*> vectors_;
};

}  // namespace lanewise::bench
