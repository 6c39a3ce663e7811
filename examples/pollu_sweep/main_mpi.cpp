// The same sweep, sharded over MPI ranks. Each integrates its own lanes at its own pace, and only the
// results travel.
#include <lanewise/error.hpp>

#include <mpi.h>
#include <omp.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <thread>

#include "command_line.hpp"
#include "report.hpp"
#include "sweep.hpp"

#if LANEWISE_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

struct Seat {
  int rank = 0;
  int ranks = 0;

  explicit Seat(MPI_Comm group) {
    MPI_Comm_rank(group, &rank);
    MPI_Comm_size(group, &ranks);
  }
};

/// The ranks of a machine take its GPUs in turn, or share its cores.
lanewise::Device open_device(pollu::Where where) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const Seat seat(machine);
  MPI_Comm_free(&machine);

#if LANEWISE_WITH_CUDA
  int gpus = 0;
  if (where != pollu::Where::cpu && cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0) {
    cudaSetDevice(seat.rank % gpus);
    where = pollu::Where::gpu;
  }
#endif
  if (where == pollu::Where::gpu) return lanewise::Device::cuda();
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / seat.ranks;
  return lanewise::Device::cpu(std::clamp(share, 1, omp_get_max_threads()));
}

/// `starts` holds each rank's first lane, and then the lane count. Only rank 0 gets the result.
pollu::Results gather(const pollu::Results& own, const std::vector<int>& starts, const Seat& seat) {
  std::vector<int> counts(seat.ranks);
  for (int rank = 0; rank < seat.ranks; ++rank) counts[rank] = starts[rank + 1] - starts[rank];
  MPI_Datatype lane = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(pollu::kSpecies, MPI_DOUBLE, &lane);
  MPI_Type_commit(&lane);

  pollu::Results all{.backend = own.backend};
  if (seat.rank == 0) all.species.resize(pollu::Index{starts.back()} * pollu::kSpecies);
  MPI_Gatherv(own.species.data(), counts[seat.rank], lane, all.species.data(), counts.data(), starts.data(),
              lane, 0, MPI_COMM_WORLD);
  MPI_Reduce(&own.most_steps, &all.most_steps, 1, MPI_LONG, MPI_MAX, 0, MPI_COMM_WORLD);
  MPI_Type_free(&lane);
  return all;
}

void run(const pollu::CommandLine& line, const Seat& seat) {
  const lanewise::Device device = open_device(line.device);
  if (seat.rank == 0 && line.device == pollu::Where::best && !device.is_gpu()) {
    std::printf("device    CPU, because %s\n", lanewise::Device::best().why_not_gpu());
  }
  long lanes = line.lanes.value_or(seat.ranks * (device.is_gpu() ? pollu::kGpuLanes : pollu::kCpuLanes));
  MPI_Bcast(&lanes, 1, MPI_LONG, 0, MPI_COMM_WORLD);  // Ranks may differ in their device.
  std::vector<int> starts(seat.ranks + 1);
  for (int rank = 0; rank <= seat.ranks; ++rank) {
    starts[rank] = static_cast<int>((lanes * rank + seat.ranks - 1) / seat.ranks);
  }

  pollu::ProgressBar bar;
  const double start = MPI_Wtime();
  const int first = starts[seat.rank];
  const pollu::Results own =
      pollu::sweep(device, first, starts[seat.rank + 1] - first, line.settings, [&](double share) {
        if (seat.rank == 0) bar(share);
      });
  const pollu::Results all = gather(own, starts, seat);
  const double seconds = MPI_Wtime() - start;
  if (seat.rank != 0) return;

  pollu::write_csv(line.output, all);
  std::printf("POLLU     %ld lanes on %d ranks\n", lanes, seat.ranks);
  pollu::print_summary(all, seconds, line.output);
}

}  // namespace

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const Seat seat(MPI_COMM_WORLD);
  try {
    const pollu::CommandLine line = pollu::parse(argc, argv);
    if (!line.help) run(line, seat);
    if (line.help && seat.rank == 0) std::fputs(pollu::kUsage, stdout);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "pollu_sweep_mpi, rank %d: %s\n", seat.rank, error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
