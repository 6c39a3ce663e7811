// Our vector, judged by SUNDIALS' serial one.
#include <lanewise/buffer.hpp>

#include <nvector/nvector_serial.h>
#include <sunmemory/sunmemory_system.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "harness.hpp"

namespace lanewise::sundials::testing {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

class Vectors : public Harness {
 public:
  /// Plays `script` on clones of ours and on serial vectors, and compares what it returns and leaves behind.
  void compare(Index lanes, Index n, int count, const std::function<Values(N_Vector*)>& script) {
    N_Vector model = vector(n, Values(lanes * n));
    ok(N_VSetNorm_Lanewise(model, LANEWISE_NORM_WHOLE_BATCH));
    std::vector<N_Vector> ours;
    std::vector<N_Vector> serial;
    for (int i = 0; i < count; ++i) {
      const Values values = random_values(lanes * n, i);
      ours.push_back(keep(N_VClone(model)));
      ok(N_VCopyToDevice_Lanewise(ours[i], values.data()));
      serial.push_back(keep(N_VNew_Serial(lanes * n, context())));
      std::ranges::copy(values, N_VGetArrayPointer(serial[i]));
    }
    EXPECT_TRUE(near(script(ours.data()), script(serial.data()), 1e-10, 0));
    for (int i = 0; i < count; ++i) {
      Values got(lanes * n);
      ok(N_VCopyFromDevice_Lanewise(ours[i], got.data()));
      const double* const expected = N_VGetArrayPointer(serial[i]);
      EXPECT_TRUE(near(got, {expected, expected + lanes * n}, 1e-13, 1e-13)) << "in vector " << i;
    }
  }

  void compare_in_every_size(int count, const std::function<Values(N_Vector*)>& script) {
    for (const auto& [lanes, n] : {std::pair{1, 1}, {37, 3}, {171, 3}, {823, 20}}) {
      SCOPED_TRACE(lanes);
      compare(lanes, n, count, script);
    }
  }
};

TEST_P(Vectors, EntrywiseOperationsMatchSerial) {
  compare_in_every_size(12, [](N_Vector* v) {
    N_VLinearSum(2, v[0], -0.3, v[1], v[2]);
    N_VLinearSum(1, v[2], 1, v[0], v[2]);
    N_VLinearSum(3, v[1], 0.5, v[1], v[1]);
    N_VProd(v[2], v[3], v[3]);
    N_VDiv(v[4], v[0], v[4]);
    N_VScale(-1.5, v[4], v[5]);
    N_VAbs(v[5], v[6]);
    N_VAddConst(v[6], 0.25, v[7]);
    N_VInv(v[7], v[7]);
    N_VCompare(1, v[8], v[9]);
    N_VConst(4, v[8]);
    N_VLinearSum(1, v[8], 1, v[10], v[10]);
    return Values{};
  });
}

TEST_P(Vectors, ReductionsMatchSerial) {
  compare_in_every_size(5, [](N_Vector* v) {
    N_VCompare(1, v[2], v[3]);
    N_VConst(0, v[4]);
    Values results{N_VDotProd(v[0], v[1]),
                   N_VMaxNorm(v[0]),
                   N_VMin(v[0]),
                   N_VL1Norm(v[0]),
                   N_VWL2Norm(v[0], v[1]),
                   N_VWrmsNorm(v[0], v[1]),
                   N_VWrmsNormMask(v[0], v[1], v[2]),
                   N_VMinQuotient(v[0], v[3]),
                   N_VMinQuotient(v[0], v[4]),
                   N_VDotProdLocal(v[0], v[1]),
                   N_VMaxNormLocal(v[1]),
                   N_VMinLocal(v[1]),
                   N_VL1NormLocal(v[1]),
                   N_VWSqrSumLocal(v[0], v[1]),
                   N_VWSqrSumMaskLocal(v[0], v[1], v[3]),
                   N_VMinQuotientLocal(v[0], v[1])};
    double pairs[6];
    ok(N_VDotProdMulti(2, v[0], v + 1, pairs));
    ok(N_VWrmsNormVectorArray(2, v, v + 1, pairs + 2));
    ok(N_VWrmsNormMaskVectorArray(2, v, v + 1, v[3], pairs + 4));
    results.insert(results.end(), pairs, pairs + 6);
    return results;
  });
}

TEST_P(Vectors, TestsAndConstraintsMatchSerial) {
  compare_in_every_size(8, [](N_Vector* v) {
    Values results;
    N_VCompare(1, v[0], v[1]);
    results.push_back(N_VInvTest(v[0], v[2]));
    results.push_back(N_VInvTest(v[1], v[3]));
    N_VProd(v[1], v[4], v[4]);  // Both signs, and zeros.
    for (const double constraint : {-2, -1, 0, 1, 2}) {
      N_VConst(constraint, v[5]);
      results.push_back(N_VConstrMask(v[5], v[1], v[6]));
      results.push_back(N_VConstrMask(v[5], v[4], v[7]));
      results.push_back(N_VDotProd(v[7], v[0]));
    }
    return results;
  });
}

TEST_P(Vectors, FusedOperationsMatchSerial) {
  compare_in_every_size(16, [](N_Vector* v) {
    Values c = random_values(16, 99);
    for (double& weight : c) weight /= 4;
    N_Vector* rows[] = {v, v + 2, v + 4};
    N_Vector* others[] = {v + 6, v + 8, v + 10};
    ok(N_VLinearCombination(15, c.data(), v, v[15]));  // More vectors than one kernel takes.
    ok(N_VLinearCombination(3, c.data(), v, v[0]));
    ok(N_VScaleAddMulti(14, c.data(), v[15], v, v));
    ok(N_VScaleAddMulti(2, c.data(), v[0], v + 1, v + 3));
    ok(N_VLinearSumVectorArray(3, 0.5, v, -0.25, v + 3, v + 6));
    ok(N_VScaleVectorArray(4, c.data(), v + 5, v + 5));
    ok(N_VScaleAddMultiVectorArray(2, 3, c.data(), v + 12, rows, others));
    ok(N_VLinearCombinationVectorArray(2, 3, c.data(), rows, v));
    ok(N_VConstVectorArray(2, 3, v + 12));
    return Values{};
  });
}

TEST_P(Vectors, LongRandomRunsMatchSerial) {
  for (const int count : {3, 20}) {
    compare(130, 5, count, [count](N_Vector* v) {
      const Values picks = random_values(900, 5);
      const auto pick = [&](int i) { return v[static_cast<int>((picks[i] + 2) / 4 * count)]; };
      for (int i = 0; i < 900; i += 3) {
        N_VLinearSum(0.7, pick(i), -0.6, pick(i + 1), pick(i + 2));
        if (i % 50 == 0) N_VConst(picks[i], pick(i));
      }
      return Values{};
    });
  }
}

TEST_P(Vectors, ReductionsCoverMoreEntriesThanThreads) {
  Values values(300'001, 1);
  values.back() = 3;
  N_Vector x = vector(1, values);
  EXPECT_EQ(N_VL1Norm(x), 300'003);
  EXPECT_EQ(N_VWrmsNorm(x, x), 9);
}

TEST_P(Vectors, WeightedNormsAreThoseOfTheWorstLane) {
  for (const auto& [lanes, n] : {std::pair{1, 5}, {45, 1}, {43, 7}, {901, 20}, {70, 54}, {3, 300}}) {
    const Values x = random_values(lanes * n, 1), w = random_values(lanes * n, 2),
                 m = random_values(lanes * n, 3);
    Values norms(lanes), masked(lanes), got(lanes);
    for (Index i = 0; i < lanes * n; ++i) {
      norms[i / n] = std::hypot(norms[i / n], x[i] * w[i] / std::sqrt(n));
      if (m[i] > 0) masked[i / n] = std::hypot(masked[i / n], x[i] * w[i] / std::sqrt(n));
    }
    N_Vector vx = vector(n, x), vw = vector(n, w);
    EXPECT_NEAR(N_VWrmsNorm(vx, vw), std::ranges::max(norms), 1e-13);
    EXPECT_NEAR(N_VWrmsNormMask(vx, vw, vector(n, m)), std::ranges::max(masked), 1e-13);
    ok(N_VLaneNorms_Lanewise(vx, vw, got.data()));
    EXPECT_TRUE(near(got, norms, 1e-13, 0));
  }
}

TEST_P(Vectors, NoLaneEscapesTheNorms) {
  constexpr Index kLanes = 4203, kN = 4;
  N_Vector ones = vector(kN, Values(kLanes * kN, 1));
  for (const Index lane : {Index{0}, Index{31}, Index{2100}, kLanes - 6, kLanes - 1}) {
    Values values(kLanes * kN);
    values[lane * kN + 2] = 6;
    EXPECT_EQ(N_VWrmsNorm(vector(kN, values), ones), 3);
    values[lane * kN + 1] = kNaN;
    N_Vector x = vector(kN, values);
    for (const double norm :
         {N_VWrmsNorm(x, ones), N_VWrmsNormMask(x, ones, ones), N_VMaxNorm(x), N_VMin(x)}) {
      EXPECT_TRUE(std::isnan(norm)) << "in lane " << lane;
    }
  }
}

TEST_P(Vectors, BorrowedMemoryIsNeverBehind) {
  Buffer<double> first(device(), Values{1, 2, 3, 4});
  Buffer<double> second(device(), 4);
  N_Vector x = keep(N_VMake_Lanewise(2, 2, layout(), first.data(), handle(), context()));
  ok(N_VEnableDeferredOps_Lanewise(x, SUNTRUE));
  EXPECT_EQ(memory().held, 8 * sizeof(double));
  EXPECT_EQ(device().is_gpu() ? N_VGetDeviceArrayPointer(x) : N_VGetArrayPointer(x), first.data());
  EXPECT_EQ(device().is_gpu() ? N_VGetArrayPointer(x) : N_VGetDeviceArrayPointer(x), nullptr);

  N_Vector y = keep(N_VCloneEmpty(x));
  ok(N_VSetData_Lanewise(y, second.data()));
  N_Vector lagging = keep(N_VClone(x));
  N_Vector passing = N_VClone(x);
  N_VScale(2, x, passing);
  N_VAddConst(passing, 1, lagging);
  N_VDestroy(passing);
  N_VAddConst(lagging, 1, lagging);
  N_VScale(1, lagging, y);
  EXPECT_EQ(second.to_host(), (Values{4, 6, 8, 10}));
  N_VAddConst(lagging, 1, lagging);
  N_VScale(1, lagging, x);
  EXPECT_EQ(first.to_host(), (Values{5, 7, 9, 11}));
}

TEST_P(Vectors, OnlySetDataFreesTheirOwnMemory) {
  Buffer<double> other(device(), Values{5, 6});
  N_Vector x = vector(1, {1, 2});
  double* const own = N_VGetData_Lanewise(x);
  N_VSetArrayPointer(other.data(), x);
  EXPECT_EQ(N_VL1Norm(x), 11);
  const std::size_t held = memory().held;
  ok(N_VSetData_Lanewise(x, own));
  EXPECT_EQ(get(x, 1), (Values{1, 2}));
  ok(N_VSetData_Lanewise(x, other.data()));
  EXPECT_EQ(held - memory().held, 2 * sizeof(double));
}

TEST_P(Vectors, ClonesOfDifferentVectorsMix) {
  N_Vector x = keep(N_VClone(vector(2, Values(4))));
  N_Vector y = keep(N_VClone(vector(2, Values(4))));
  N_VConst(1, x);
  N_VConst(2, y);
  N_VLinearSum(1, x, 1, y, y);
  N_VConst(5, x);
  EXPECT_EQ(N_VDotProd(x, y), 60);
}

TEST_P(Vectors, PacksIntoABuffer) {
  const Values values = random_values(6, 1);
  N_Vector x = vector(3, values), y = keep(N_VClone(x));
  sunindextype bytes = 0;
  ok(N_VBufSize(x, &bytes));
  Values buffer(bytes / sizeof(double));
  ok(N_VBufPack(x, buffer.data()));
  ok(N_VBufUnpack(y, buffer.data()));
  EXPECT_EQ(get(y, 3), values);
}

TEST_P(Vectors, MisuseIsNamedAndGivesNaN) {
  constexpr sunindextype kMost = std::numeric_limits<sunindextype>::max();
  EXPECT_TRUE(refused(!N_VNew_Lanewise(0, 3, handle(), context()), "lanes is 0"));
  EXPECT_TRUE(refused(!N_VNew_Lanewise(3, -1, handle(), context()), "n is -1"));
  EXPECT_TRUE(refused(!N_VNew_Lanewise(kMost / 2, 3, handle(), context()), "-bit indices"));
  EXPECT_TRUE(refused(!N_VNew_Lanewise(3, 3, handle(), nullptr), "context is NULL"));
  EXPECT_TRUE(refused(!N_VMake_Lanewise(3, 3, layout(), nullptr, handle(), context()), "data is NULL"));
  if (double host[9] = {}; device().is_gpu()) {
    EXPECT_TRUE(refused(!N_VMake_Lanewise(3, 3, layout(), host, handle(), context()), "not memory of GPU"));
  }

  N_Vector x = vector(3, Values(6, 1));
  N_VScale(2, vector(2, Values(6, 1)), x);
  EXPECT_TRUE(refused(std::isnan(get(x, 3)[0]), "lanes of n = 2"));
  EXPECT_TRUE(refused(std::isnan(N_VDotProd(keep(N_VNew_Serial(6, context())), x)), "not a Lanewise vector"));
  EXPECT_TRUE(refused(std::isnan(N_VMaxNorm(keep(N_VCloneEmpty(x)))), "has no data"));

  memory().limit = memory().held;
  EXPECT_TRUE(refused(!N_VNew_Lanewise(3, 3, handle(), context()), "cannot allocate 72 bytes"));
  EXPECT_TRUE(refused(!x->ops->nvclone(x), "cannot allocate 48 bytes"));
}

LANEWISE_IN_EVERY_PLACE(Vectors);

TEST(Devices, TakeAnAllocatorFromC) {
  lanewise_device device = nullptr;
  EXPECT_TRUE(refused(lanewise_device_cpu(0, &device) != 0, "threads is 0"));
  ok(lanewise_device_cpu(2, &device));
  EXPECT_FALSE(lanewise_device_is_gpu(device));

  struct Pool {
    alignas(16) double values[6];
    std::size_t held = 0;
  } pool;
  const auto take = [](size_t bytes, void* /*stream*/, void* from) -> void* {
    static_cast<Pool*>(from)->held += bytes;
    return static_cast<Pool*>(from)->values;
  };
  const auto give_back = [](void*, size_t bytes, void*, void* to) { static_cast<Pool*>(to)->held -= bytes; };
  ok(lanewise_device_set_allocator(device, take, give_back, &pool));

  const auto context = make_context();
  N_Vector x = N_VNew_Lanewise(2, 3, device, context.get());
  lanewise_device_free(device);
  EXPECT_EQ(N_VGetArrayPointer(x), pool.values);
  EXPECT_EQ(pool.held, sizeof pool.values);
  N_VDestroy(x);
  EXPECT_EQ(pool.held, 0);
}

TEST(Devices, TakeAMemoryHelper) {
  const auto context = make_context();
  SUNMemoryHelper helper = SUNMemoryHelper_Sys(context.get());
  static int lent = 0;
  static const auto system = *helper->ops;
  helper->ops->alloc = [](SUNMemoryHelper self, SUNMemory* memory, size_t bytes, SUNMemoryType type,
                          void* queue) {
    if (bytes > 1000) return -1;
    ++lent;
    return system.alloc(self, memory, bytes, type, queue);
  };
  helper->ops->dealloc = [](SUNMemoryHelper self, SUNMemory memory, void* queue) {
    --lent;
    return system.dealloc(self, memory, queue);
  };
  const auto device = make_handle(Device::cpu());
  EXPECT_TRUE(refused(lanewise_device_set_memory_helper(device.get(), nullptr) != 0, "helper is NULL"));
  ok(lanewise_device_set_memory_helper(device.get(), helper));
  {
    const Owned<N_Vector> x(N_VNew_Lanewise(2, 3, device.get(), context.get()));
    const Owned<N_Vector> y(N_VClone(x.get()));
    N_VConst(2, y.get());
    EXPECT_EQ(N_VL1Norm(y.get()), 12);
    EXPECT_EQ(lent, 2);
    EXPECT_TRUE(refused(N_VNew_Lanewise(200, 3, device.get(), context.get()) == nullptr, "cannot allocate"));
  }
  EXPECT_EQ(lent, 0);
  SUNMemoryHelper_Destroy(helper);
}

}  // namespace
}  // namespace lanewise::sundials::testing
