// A benchmark whose answers are wrong is reported as such, and fails the program after the others have run.
#pragma once

#include <lanewise/error.hpp>

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

namespace lanewise::bench {

inline bool any_failed = false;

/// The body sets its own times, and throws if it finds a fault.
inline void add_checked(const std::string& name, int iterations,
                        const std::function<void(benchmark::State&)>& body) {
  const auto guarded = [=](benchmark::State& state) {
    try {
      body(state);
    } catch (const Error& error) {
      state.SkipWithError(error.what());
      any_failed = true;
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), guarded)
      ->Iterations(iterations)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace lanewise::bench
