// The sweep through CVODE and the SUNDIALS adapter. If you have CVODE, this is the part to copy.
#include "sweep.hpp"

#include <lanewise/buffer.hpp>
#include <lanewise/sundials.hpp>

#include <cvode/cvode.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <stdexcept>

#include "kernels.hpp"

namespace pollu {
namespace {

using lanewise::sundials::Owned;

constexpr int kReports = 20;  // Of progress, by each batch.

struct Model {
  lanewise::Device device;
  Index lanes;
  lanewise::Buffer<double> factors;
};

int rhs(sunrealtype /*t*/, N_Vector y, N_Vector dy, void* user_data) {
  const Model& model = *static_cast<Model*>(user_data);
  const Arrays arrays{model.lanes, model.factors.data(), N_VGetData_Lanewise(y), N_VGetData_Lanewise(dy)};
#if LANEWISE_WITH_CUDA
  if (model.device.is_gpu()) return launch_slopes(arrays, model.device.stream()) ? 0 : -1;
#endif
#pragma GCC ivdep
  for (Index lane = 0; lane < arrays.lanes; ++lane) lane_slope(arrays, lane);
  return 0;
}

int jac(sunrealtype /*t*/, N_Vector y, N_Vector /*dy*/, SUNMatrix J, void* user_data, N_Vector /*tmp1*/,
        N_Vector /*tmp2*/, N_Vector /*tmp3*/) {
  const Model& model = *static_cast<Model*>(user_data);
  const Arrays arrays{model.lanes, model.factors.data(), N_VGetData_Lanewise(y), SUNMatrix_Lanewise_Data(J)};
#if LANEWISE_WITH_CUDA
  if (model.device.is_gpu()) return launch_jacobians(arrays, model.device.stream()) ? 0 : -1;
#endif
  for (Index lane = 0; lane < arrays.lanes; ++lane) lane_jacobian(arrays, lane);
  return 0;
}

void require(bool ok, const std::string& step) {
  if (!ok) throw std::runtime_error(step + " failed. " + lanewise_last_error());
}

/// Entry k of each lane is `value(lane, k)`, and the lane runs fastest.
template <class Value>
std::vector<double> interleave(Index lanes, int entries, const Value& value) {
  std::vector<double> values(lanes * entries);
  for (int k = 0; k < entries; ++k) {
    for (Index lane = 0; lane < lanes; ++lane) values[k * lanes + lane] = value(lane, k);
  }
  return values;
}

struct Outcome {
  std::string backend;
  long steps = 0;
};

Outcome integrate_batch(const lanewise::Device& device, Index first, Index lanes, const Settings& settings,
                        const std::function<void()>& report, double* species) {
  const auto factors =
      interleave(lanes, kReactions, [&](Index lane, int k) { return factor(first + lane, k); });
  auto state = interleave(lanes, kSpecies, [](Index /*lane*/, int k) { return kStart[k]; });
  Model model{device, lanes, {device, factors}};

  const auto context = lanewise::sundials::make_context();
  const auto handle = lanewise::sundials::make_handle(device);
  const Owned<N_Vector> y(
      N_VNewWithLayout_Lanewise(lanes, kSpecies, LANEWISE_INTERLEAVED, handle.get(), context.get()));
  require(y && N_VCopyToDevice_Lanewise(y.get(), state.data()) == 0, "making the vector");
  // Safe here, because the callbacks ask for their pointers each time.
  require(N_VEnableDeferredOps_Lanewise(y.get(), device.is_gpu()) == 0, "deferring its operations");

  const Owned<SUNMatrix> matrix(
      SUNMatrix_LanewiseDenseWithLayout(lanes, kSpecies, LANEWISE_INTERLEAVED, handle.get(), context.get()));
  require(matrix != nullptr, "making the matrix");
  const Owned<SUNLinearSolver> solver(SUNLinSol_Lanewise(y.get(), matrix.get(), context.get()));
  require(solver && SUNLinSol_Lanewise_SetBackend(solver.get(), settings.backend.c_str()) == 0,
          "making the solver");

  const std::unique_ptr<void, void (*)(void*)> owner(CVodeCreate(CV_BDF, context.get()),
                                                     [](void* memory) { CVodeFree(&memory); });
  void* const cvode = owner.get();
  require(CVodeInit(cvode, rhs, 0, y.get()) == 0 && CVodeSetUserData(cvode, &model) == 0 &&
              CVodeSStolerances(cvode, settings.rtol, settings.atol) == 0 &&
              CVodeSetMaxNumSteps(cvode, 100000) == 0 &&
              CVodeSetLinearSolver(cvode, solver.get(), matrix.get()) == 0 && CVodeSetJacFn(cvode, jac) == 0,
          "setting up CVODE");

  // The steps grow geometrically, and so do the times at which we report.
  for (int left = kReports - 1; left >= 0; --left) {
    double t = 0;
    require(CVode(cvode, std::ldexp(kEndTime, -left), y.get(), &t, CV_NORMAL) >= 0, "the integration");
    report();
  }

  require(N_VCopyFromDevice_Lanewise(y.get(), state.data()) == 0, "fetching the result");
  for (Index lane = 0; lane < lanes; ++lane) {
    for (int k = 0; k < kSpecies; ++k) species[lane * kSpecies + k] = state[k * lanes + lane];
  }
  Outcome outcome{SUNLinSol_Lanewise_Backend(solver.get())};
  CVodeGetNumSteps(cvode, &outcome.steps);
  return outcome;
}

}  // namespace

Results sweep_with_cvode(const lanewise::Device& device, Index first, Index lanes, const Settings& settings,
                         const std::function<void(double)>& progress) {
  // A GPU wants many lanes at once. A core wants few enough to stay in its cache, and a batch to itself.
  const Index batch = settings.batch > 0 ? settings.batch : device.is_gpu() ? 262144 : 64;
  const Index batches = (lanes + batch - 1) / batch;
  const lanewise::Device worker = device.is_gpu() ? device : lanewise::Device::cpu();

  Results results{std::vector<double>(lanes * kSpecies)};
  Index reports = 0;
  const auto report = [&] {
#pragma omp critical
    progress(static_cast<double>(++reports) / static_cast<double>(batches * kReports));
  };

  std::exception_ptr failure;
#pragma omp parallel for num_threads(device.threads()) schedule(dynamic)
  for (Index start = 0; start < lanes; start += batch) {
    try {
      const Outcome outcome = integrate_batch(worker, first + start, std::min(batch, lanes - start), settings,
                                              report, &results.species[start * kSpecies]);
#pragma omp critical
      {
        results.most_steps = std::max(results.most_steps, outcome.steps);
        if (start == 0) results.backend = outcome.backend;
      }
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return results;
}

}  // namespace pollu
