// lanewise::ode::StagedIntegrator for C.
#include <lanewise/ode.h>
#include <lanewise/ode/staged.hpp>

#include <cstddef>
#include <stdexcept>
#include <variant>

#include "api/c/boundary.hpp"

using namespace lanewise;
using namespace lanewise::detail;

static_assert(sizeof(lanewise_ode_result) == sizeof(ode::LaneResult) &&
              offsetof(lanewise_ode_result, steps) == offsetof(ode::LaneResult, steps) &&
              offsetof(lanewise_ode_result, step) == offsetof(ode::LaneResult, step));
static_assert(LANEWISE_ODE_BAD_TIMES == static_cast<int>(ode::Outcome::bad_times));

struct lanewise_ode_s {
#if LANEWISE_ALL_SCALARS
  std::variant<ode::StagedIntegrator<double>, ode::StagedIntegrator<float>> integrator;
#else
  std::variant<ode::StagedIntegrator<double>> integrator;
#endif
};

namespace {

template <class T, class From>
std::vector<T> copy_of(std::string_view name, Index count, const From* values) {
  if (count < 0) throw UsageError(message("the count of ", name, " is ", count, ", expected 0 or more"));
  if (count == 0) return {};
  return std::vector<T>(not_null(name, values), values + count);
}

template <class T>
typename ode::StagedModel<T>::Callback callback_of(const char* name, lanewise_ode_callback function,
                                                   void* user) {
  if (!function) return {};
  return [=](const ode::Points<T>& at, Batch<T> out) {
    const lanewise_input y{at.y.data, at.y.lanes, at.y.entries, at.y.lane_stride, at.y.entry_stride};
    const lanewise_ode_points points{at.count, at.lanes, at.t, y, at.stream};
    const lanewise_output view{out.data, out.lanes, out.entries, out.lane_stride, out.entry_stride};
    if (const int code = function(&points, &view, user))
      throw std::runtime_error(message("the model's ", name, " returned ", code));
  };
}

Sparsity sparsity_of(const lanewise_ode_model& model) {
  Sparsity dense = Sparsity::dense(model.n, enumerator("order", model.order, Order::row_major));
  if (!model.starts && !model.indices) return dense;
  const std::vector<int> starts = copy_of<int>("model.starts", model.n + 1, model.starts);
  const std::vector<int> indices = copy_of<int>("model.indices", starts.back(), model.indices);
  return dense.order() == Order::row_major ? Sparsity::csr(model.n, starts, indices)
                                           : Sparsity::csc(model.n, starts, indices);
}

template <class T>
ode::StagedModel<T> model_of(const lanewise_ode_model& given) {
  ode::StagedModel<T> model{
      .sparsity = sparsity_of(given),
      .slope = callback_of<T>("slope", given.slope, given.user),
      .jacobian = callback_of<T>("jacobian", given.jacobian, given.user),
      .time_derivative = callback_of<T>("time_derivative", given.time_derivative, given.user),
      .autonomous = given.autonomous != 0,
      .event_values = callback_of<T>("event_values", given.event_values, given.user)};
  if (given.mass) model.mass = copy_of<T>("model.mass", model.sparsity.entries(), given.mass);
  for (const auto [direction, terminal] :
       copy_of<lanewise_ode_event>("model.events", given.event_count, given.events)) {
    if (direction < -1 || direction > 1)
      throw UsageError(message("an event's direction is ", direction, ", expected -1, 0 or 1"));
    model.events.push_back({static_cast<ode::Direction>(direction), terminal != 0});
  }
  return model;
}

ode::Options options_of(const lanewise_ode_options& given, Index n) {
  ode::Options options{
      .method = enumerator("ode_method", given.method, ode::Method::rodas3p),
      .first_step = given.first_step,
      .non_negative = copy_of<Index>("non_negative", given.non_negative_count, given.non_negative),
      .reuse_steps = given.reuse_steps != 0,
      .keep_failed_states = given.keep_failed_states != 0};
  if (given.rtol != 0) options.rtol = given.rtol;
  if (given.atol != 0) options.atol = given.atol;
  if (given.atols) options.atol = copy_of<double>("atols", n, given.atols);
  if (given.max_step != 0) options.max_step = given.max_step;
  if (given.max_steps != 0) options.max_steps = given.max_steps;
  return options;
}

template <class T>
lanewise_ode create(const Device& device, Index lanes, const lanewise_ode_model& given,
                    const lanewise_ode_options& options) {
  const ode::StagedModel<T> model = model_of<T>(given);
  return new lanewise_ode_s{ode::StagedIntegrator<T>(device, lanes, model, options_of(options, given.n),
                                                     {.most_live_lanes = options.most_live_lanes})};
}

/// Calls `action` with the integrator of whichever scalar.
template <class Action>
int with_integrator(const char* call, lanewise_ode handle, const Action& action) {
  return status_of(call, [&] { std::visit(action, not_null("ode", handle)->integrator); });
}

ode::Outcome outcome_of(lanewise_ode_outcome outcome) {
  return static_cast<ode::Outcome>(
      outcome >= 0 && outcome <= LANEWISE_ODE_BAD_TIMES ? static_cast<int>(outcome) : 0xff);
}

}  // namespace

int lanewise_ode_create(lanewise_device device, int64_t lanes, const lanewise_ode_model* model,
                        const lanewise_ode_options* options, lanewise_ode* ode) {
  return status_of(__func__, [&] {
    *not_null("ode", ode) = nullptr;
    const lanewise_ode_options chosen = options ? *options : lanewise_ode_options{};
    if (enumerator("scalar", not_null("model", model)->scalar, LANEWISE_FLOAT) == LANEWISE_DOUBLE) {
      *ode = create<double>(device_of(device), lanes, *model, chosen);
    } else {
#if LANEWISE_ALL_SCALARS
      *ode = create<float>(device_of(device), lanes, *model, chosen);
#else
      throw UsageError("scalar is LANEWISE_FLOAT, but this build has LANEWISE_ALL_SCALARS off");
#endif
    }
  });
}

void lanewise_ode_free(lanewise_ode ode) { delete ode; }

int lanewise_ode_set_stops(lanewise_ode ode, int64_t count, const double* times) {
  return with_integrator(__func__, ode, [&]<class T>(ode::StagedIntegrator<T>& typed) {
    typed.set_stops(copy_of<T>("times", count, times));
  });
}

int lanewise_ode_set_lane_stops(lanewise_ode ode, const lanewise_input* times) {
  return with_integrator(__func__, ode, [&]<class T>(ode::StagedIntegrator<T>& typed) {
    typed.set_lane_stops(batch_of<const T>(times));
  });
}

int lanewise_ode_set_saves(lanewise_ode ode, int64_t count, const double* times,
                           const lanewise_output* states) {
  return with_integrator(__func__, ode, [&]<class T>(ode::StagedIntegrator<T>& typed) {
    typed.set_saves(copy_of<T>("times", count, times), batch_of<T>(states));
  });
}

int lanewise_ode_set_lane_saves(lanewise_ode ode, const lanewise_input* times,
                                const lanewise_output* states) {
  return with_integrator(__func__, ode, [&]<class T>(ode::StagedIntegrator<T>& typed) {
    typed.set_lane_saves(batch_of<const T>(times), batch_of<T>(states));
  });
}

int lanewise_ode_set_event_log(lanewise_ode ode, const lanewise_output* times, const lanewise_output* which,
                               const lanewise_output* states) {
  return with_integrator(__func__, ode, [&]<class T>(ode::StagedIntegrator<T>& typed) {
    typed.set_event_log({batch_of<T>(times), batch_of<int>(which), batch_of<T>(states)});
  });
}

int lanewise_ode_set_first_steps(lanewise_ode ode, const lanewise_input* steps) {
  return with_integrator(__func__, ode, [&]<class T>(ode::StagedIntegrator<T>& typed) {
    typed.set_first_steps(batch_of<const T>(steps));
  });
}

int lanewise_ode_set_progress(lanewise_ode ode, int (*progress)(double share, void* user), void* user) {
  return with_integrator(__func__, ode, [&](auto& typed) {
    if (!progress) return typed.set_progress({});
    typed.set_progress([=](double share) { return progress(share, user) == 0; });
  });
}

int lanewise_ode_set_active_lanes(lanewise_ode ode, int64_t lanes) {
  return with_integrator(__func__, ode, [&](auto& typed) { typed.set_active_lanes(lanes); });
}

int lanewise_ode_set_stream(lanewise_ode ode, void* stream) {
  return with_integrator(__func__, ode,
                         [&](auto& typed) { typed.set_stream(static_cast<CUstream_st*>(stream)); });
}

int lanewise_ode_advance(lanewise_ode ode, const lanewise_output* y, double from, double to) {
  return with_integrator(__func__, ode, [&]<class T>(ode::StagedIntegrator<T>& typed) {
    typed.advance(batch_of<T>(not_null("y", y)), static_cast<T>(from), static_cast<T>(to));
  });
}

int lanewise_ode_advance_lanes(lanewise_ode ode, const lanewise_output* y, const lanewise_input* from,
                               const lanewise_input* to) {
  return with_integrator(__func__, ode, [&]<class T>(ode::StagedIntegrator<T>& typed) {
    typed.advance(batch_of<T>(not_null("y", y)), batch_of<const T>(not_null("from", from)),
                  batch_of<const T>(not_null("to", to)));
  });
}

const char* lanewise_ode_outcome_text(lanewise_ode_outcome outcome) { return to_string(outcome_of(outcome)); }
const char* lanewise_ode_advice(lanewise_ode_outcome outcome) { return advice(outcome_of(outcome)); }

int lanewise_ode_check(lanewise_ode ode, lanewise_ode_report* report) {
  return with_integrator(__func__, ode, [&](auto& typed) {
    const ode::Report found = typed.check();
    *not_null("report", report) = {found.failed, found.first_lane, found.time,
                                   static_cast<lanewise_ode_outcome>(found.outcome)};
  });
}

int lanewise_ode_lane_results(lanewise_ode ode, const lanewise_ode_result** results) {
  return with_integrator(__func__, ode, [&](auto& typed) {
    *not_null("results", results) = reinterpret_cast<const lanewise_ode_result*>(typed.lane_results().data);
  });
}
