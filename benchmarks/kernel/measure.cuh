// Times a cycle kernel, and judges the answers of the timed runs in long double.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "cycle.cuh"

namespace lanewise::bench {

struct Contestant {
  const char* name;
  int n;
  void (*kernel)(Cycle);
  int lane_threads;
  int block_threads;
  int shared_bytes;
  bool transposed;
  double gamma = 100;
  bool (*has_entry)(int row, int column) = nullptr;  ///< For a sparse matrix.
};

template <class Lu, int N, int Threads, int Blocks = 1, bool Transposed = false>
Contestant contestant(const char* name) {
  return {name,
          N,
          cycle_kernel<Lu, N, Threads, Blocks, Transposed>,
          Lu::kThreadsPerLane,
          Threads,
          cycle_shared_bytes<Lu, Threads>(),
          Transposed};
}

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) {
    check(cudaMalloc(&data_, size * sizeof(T)));
    check(cudaMemset(data_, 0, size * sizeof(T)));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> copy(size_);
    check(cudaMemcpy(copy.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

/// |b - Ax| / (|A||x| + |b|) in the infinity norm, which is infinite if x is zero or not finite.
inline double backward_error(const Contestant& who, const NewtonMatrix& matrix, const double* b,
                             const double* x) {
  long double residual = 0, of_a = 0, of_x = 0, of_b = 0;
  for (int i = 0; i < who.n; ++i) {
    if (!std::isfinite(x[i])) return INFINITY;
    long double left = b[i], row_sum = 0;
    for (int j = 0; j < who.n; ++j) {
      const int row = who.transposed ? j : i, column = who.transposed ? i : j;
      const long double entry = !who.has_entry || who.has_entry(row, column) ? matrix(row, column) : 0;
      left -= entry * x[j];
      row_sum += std::abs(entry);
    }
    residual = std::max(residual, std::abs(left));
    of_a = std::max(of_a, row_sum);
    of_x = std::max<long double>(of_x, std::abs(x[i]));
    of_b = std::max<long double>(of_b, std::abs(b[i]));
  }
  return of_x == 0 ? INFINITY : static_cast<double>(residual / (of_a * of_x + of_b));
}

/// The median of five runs after a first, in milliseconds.
inline float median_time(const Contestant& who, unsigned lanes, const Cycle& cycle) {
  cudaEvent_t start = nullptr, stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::array<float, 6> times{};
  for (float& time : times) {
    check(cudaEventRecord(start));
    who.kernel<<<lanes * who.lane_threads / who.block_threads, who.block_threads, who.shared_bytes>>>(cycle);
    check(cudaGetLastError());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&time, start, stop));
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  std::sort(times.begin() + 1, times.end());
  return times[3];
}

inline void print_heading() {
  std::printf("%-28s %4s %9s %7s %9s %9s %10s %9s\n", "class", "n", "lanes", "threads", "registers",
              "ns a lane", "factor, ns", "error");
}

/// Prints a row of the table, and says whether every lane was good and every traced solution accurate.
inline bool measure(const Contestant& who) {
  const unsigned lanes = who.n <= 8 ? 1U << 24 : who.n <= 32 ? 1U << 20 : who.n <= 64 ? 1U << 17 : 1U << 14;
  const unsigned traced = (lanes - 1) / kTraceEvery + 1;
  const DeviceArray<double> sums(std::size_t{lanes} * who.lane_threads);
  const DeviceArray<double> traces(std::size_t{traced} * (kSolves + 1) * who.n);
  const DeviceArray<int> failed(1);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, who.kernel));
  check(cudaFuncSetAttribute(who.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, who.shared_bytes));

  const float factoring = median_time(who, lanes, {who.gamma, 0, sums.data(), traces.data(), failed.data()});
  const float whole =
      median_time(who, lanes, {who.gamma, kSolves, sums.data(), traces.data(), failed.data()});

  const std::vector<double> vectors = traces.to_host();
  double worst = 0;
  for (unsigned k = 0; k < traced; ++k) {
    for (int solve = 0; solve < kSolves; ++solve) {
      const double* b = &vectors[(std::size_t{k} * (kSolves + 1) + solve) * who.n];
      worst = std::max(worst, backward_error(who, {k * kTraceEvery, who.gamma}, b, b + who.n));
    }
  }
  const bool right = failed.to_host()[0] == 0 && worst < 1e-14;
  std::printf("%-28s %4d %9u %7d %9d %9.4g %10.4g %9.1e%s\n", who.name, who.n, lanes, who.lane_threads,
              attributes.numRegs, whole * 1e6 / lanes, factoring * 1e6 / lanes, worst,
              right ? "" : "  WRONG");
  return right;
}

}  // namespace lanewise::bench
