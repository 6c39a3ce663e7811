#include "ode/options.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "api/validate.hpp"
#include "core/message.hpp"
#include "core/scalars.hpp"
#include "ode/mass.hpp"
#include "ode/tableaus.hpp"

namespace lanewise::ode::detail {
namespace {

void require(bool holds, const std::string& name, double value, const std::string& expected) {
  if (!holds) throw UsageError(message("options.", name, " is ", value, ", expected ", expected));
}

template <class T>
std::vector<T> absolute_tolerances(const std::vector<double>& given, Index n) {
  if (given.size() != 1 && std::ssize(given) != n)
    throw UsageError(message("options.atol has ", given.size(), " entries, expected 1 or ", n));
  constexpr double kLeast = std::numeric_limits<T>::min();
  std::vector<T> each(n);
  for (Index i = 0; i < n; ++i) {
    const double atol = given[given.size() == 1 ? 0 : i];
    require(atol >= kLeast && atol <= kLargestFinite<T>,
            given.size() == 1 ? "atol" : message("atol[", i, "]"), atol,
            message("a finite number of at least ", kLeast));
    each[i] = static_cast<T>(atol);
  }
  return each;
}

const bool* upload_non_negative(Arrays& arrays, const std::vector<Index>& components, Index n) {
  if (components.empty()) return nullptr;
  std::vector<char> flags(n);
  for (const Index i : components) {
    if (i < 0 || i >= n)
      throw UsageError(message("options.non_negative names component ", i, ", expected 0 to ", n - 1));
    flags[i] = 1;
  }
  return reinterpret_cast<const bool*>(arrays.upload(flags));
}

/// They double on the device, since an upload would take longer than a short advance.
LaneResult* fresh_results(Arrays& arrays, Index lanes) {
  auto* const results = arrays.allocate<LaneResult>(lanes);
  const std::vector<LaneResult> first(std::min<Index>(lanes, 4096));
  arrays.device().copy(results, first.data(), first.size() * sizeof(LaneResult));
  for (Index done = std::ssize(first); done < lanes; done *= 2)
    arrays.device().copy(results + done, results, std::min(done, lanes - done) * sizeof(LaneResult));
  return results;
}

}  // namespace

template <class T>
Job<T> make_job(Arrays& arrays, Index lanes, const Facts& facts, const Options& options) {
  const Index n = facts.states;
  validate_lanes(lanes, n, static_cast<double>(n));
  constexpr double kLeastRtol = 4 * kEpsilon<T>;
  require(options.rtol >= kLeastRtol && options.rtol <= kLargestFinite<T>, "rtol", options.rtol,
          message("a finite number of at least ", kLeastRtol));
  require(options.first_step >= 0 && std::isfinite(options.first_step), "first_step", options.first_step,
          "a finite size, or 0");
  require(options.max_step > 0, "max_step", options.max_step, "more than 0");
  require(options.max_steps > 0, "max_steps", options.max_steps, "more than 0");

  Job<T> job{};
  job.method = tableau_of<T>(options.method);
  job.n = static_cast<int>(n);
  job.lanes = lanes;
  if (facts.has_mass) job.mass = upload_mass<T>(arrays, job.n, facts.mass);
  job.rtol = static_cast<T>(options.rtol);
  job.atol = arrays.upload(absolute_tolerances<T>(options.atol.values, n));
  job.non_negative = upload_non_negative(arrays, options.non_negative, n);
  job.first_step = options.first_step;
  job.max_step = options.max_step;
  job.max_steps = options.max_steps;
  job.reuse_steps = options.reuse_steps;
  job.keep_failed_states = options.keep_failed_states;
  job.events = arrays.upload(facts.events);
  job.event_count = static_cast<int>(facts.events.size());
  job.counters = arrays.allocate<Counters>(1);
  job.results = fresh_results(arrays, lanes);
  return job;
}

#define LANEWISE_INSTANTIATE(T) template Job<T> make_job(Arrays&, Index, const Facts&, const Options&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::ode::detail
