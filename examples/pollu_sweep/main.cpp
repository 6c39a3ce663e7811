// A sweep over the rate constants of a stiff chemistry model, on a GPU if there is one.
#include <omp.h>

#include <cstdio>
#include <exception>

#include "command_line.hpp"
#include "report.hpp"
#include "sweep.hpp"

namespace {

lanewise::Device open_device(pollu::Where where) {
  if (where == pollu::Where::cpu) return lanewise::Device::cpu(omp_get_max_threads());
  return where == pollu::Where::gpu ? lanewise::Device::cuda() : lanewise::Device::best();
}

}  // namespace

int main(int argc, char** argv) try {
  const pollu::CommandLine line = pollu::parse(argc, argv);
  if (line.help) return std::fputs(pollu::kUsage, stdout) < 0;

  const lanewise::Device device = open_device(line.device);
  const long lanes = line.lanes.value_or(device.is_gpu() ? pollu::kGpuLanes : pollu::kCpuLanes);
  std::printf("POLLU     %ld lanes of %d species to t = %g, rtol %g, atol %g\n", lanes, pollu::kSpecies,
              pollu::kEndTime, line.settings.rtol, line.settings.atol);
  std::printf(device.is_gpu() ? "device    GPU %d\n" : "device    CPU, %d threads\n",
              device.is_gpu() ? device.gpu() : device.threads());
  if (*device.why_not_gpu()) std::printf("          because %s\n", device.why_not_gpu());
  std::fflush(stdout);

  const double start = omp_get_wtime();
  const pollu::Results results = pollu::sweep(device, 0, lanes, line.settings, pollu::ProgressBar());
  const double seconds = omp_get_wtime() - start;

  pollu::write_csv(line.output, results);
  pollu::print_summary(results, seconds, line.output);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "pollu_sweep: %s\n", error.what());
  return 1;
}
