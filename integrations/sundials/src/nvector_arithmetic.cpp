// The N_Vector operations that compute. Most have no way to report a failure, so they answer it with NaN,
// which no integrator accepts.
#include <algorithm>
#include <cmath>
#include <limits>

#include "boundary.hpp"
#include "vector.hpp"

namespace lanewise::sundials {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

void spoil(N_Vector z) noexcept {
  try {
    Vector& vector = vector_of(z);
    Call call(vector);
    call.add(Formula::constant, kNaN, vector, 0, vector, vector);
    call.finish();
  } catch (...) {
    return;  // The first failure is the one to report.
  }
}

/// `body(add)` adds operations. `output` is any of the vectors that they write.
template <class Body>
int operations(const char* name, N_Vector output, const Body& body) {
  const int status = status_of(name, [&] {
    Call call(vector_of(output));
    body([&](Formula formula, double a, N_Vector x, double b, N_Vector y, N_Vector z) {
      call.add(formula, a, vector_of(x), b, vector_of(y), vector_of(z));
    });
    call.finish();
  });
  if (status != 0) spoil(output);
  return status;
}

int operation(const char* name, Formula formula, double a, N_Vector x, double b, N_Vector y, N_Vector z) {
  return operations(name, z, [&](auto add) { add(formula, a, x, b, y, z); });
}

double reduce(const char* name, Measure measure, N_Vector x, N_Vector y, N_Vector mask) {
  return guarded(name, kNaN, [&] { return vector_of(x).reduce(measure, vector_of(y), vector_of(mask)); });
}

double weighted_norm(const char* name, Measure squares, N_Vector x, N_Vector w, N_Vector mask) {
  return guarded(name, kNaN,
                 [&] { return vector_of(x).weighted_norm(squares, vector_of(w), vector_of(mask)); });
}

void set_entrywise(N_Vector_Ops ops) {
  using enum Formula;
  using V = N_Vector;
  ops->nvlinearsum = [](double a, V x, double b, V y, V z) {
    operation("N_VLinearSum", linear_sum, a, x, b, y, z);
  };
  ops->nvconst = [](double c, V z) { operation("N_VConst", constant, c, z, 0, z, z); };
  ops->nvprod = [](V x, V y, V z) { operation("N_VProd", product, 0, x, 0, y, z); };
  ops->nvdiv = [](V x, V y, V z) { operation("N_VDiv", quotient, 0, x, 0, y, z); };
  ops->nvscale = [](double c, V x, V z) { operation("N_VScale", scale, c, x, 0, x, z); };
  ops->nvabs = [](V x, V z) { operation("N_VAbs", magnitude, 0, x, 0, x, z); };
  ops->nvinv = [](V x, V z) { operation("N_VInv", inverse, 0, x, 0, x, z); };
  ops->nvaddconst = [](V x, double c, V z) { operation("N_VAddConst", add_constant, c, x, 0, x, z); };
  ops->nvcompare = [](double c, V x, V z) { operation("N_VCompare", at_least, c, x, 0, x, z); };

  ops->nvinvtest = ops->nvinvtestlocal = [](V x, V z) -> sunbooleantype {
    const double zeros = reduce("N_VInvTest", Measure::zeros, x, x, x);
    return operation("N_VInvTest", inverse_or_y, 0, x, 0, z, z) == 0 && zeros == 0;
  };
  ops->nvconstrmask = ops->nvconstrmasklocal = [](V c, V x, V m) -> sunbooleantype {
    if (operation("N_VConstrMask", violates, 0, c, 0, x, m) != 0) return SUNFALSE;
    for (V checked : {x, m}) vector_of(checked).note_constraints(vector_of(c));  // For difference quotients.
    return reduce("N_VConstrMask", Measure::magnitudes, m, m, m) == 0;
  };
}

// SUNDIALS loops over these for the reductions on arrays of vectors.
void set_reductions(N_Vector_Ops ops) {
  using enum Measure;
  using V = N_Vector;
  ops->nvdotprod = ops->nvdotprodlocal = [](V x, V y) { return reduce("N_VDotProd", dot, x, y, x); };
  ops->nvmaxnorm = ops->nvmaxnormlocal = [](V x) { return reduce("N_VMaxNorm", largest_magnitude, x, x, x); };
  ops->nvmin = ops->nvminlocal = [](V x) { return -reduce("N_VMin", largest_negative, x, x, x); };
  ops->nvl1norm = ops->nvl1normlocal = [](V x) { return reduce("N_VL1Norm", magnitudes, x, x, x); };
  ops->nvminquotient = ops->nvminquotientlocal = [](V x, V y) {
    return std::min(-reduce("N_VMinQuotient", largest_negative_quotient, x, y, x),
                    std::numeric_limits<double>::max());
  };
  ops->nvwsqrsumlocal = [](V x, V w) { return reduce("N_VWSqrSumLocal", squares, x, w, x); };
  ops->nvwsqrsummasklocal = [](V x, V w, V m) {
    return reduce("N_VWSqrSumMaskLocal", masked_squares, x, w, m);
  };
  // Over the whole batch, because KINSOL's line search sets it against dot products.
  ops->nvwl2norm = [](V x, V w) { return std::sqrt(reduce("N_VWL2Norm", squares, x, w, x)); };
  ops->nvwrmsnorm = [](V x, V w) { return weighted_norm("N_VWrmsNorm", squares, x, w, x); };
  ops->nvwrmsnormmask = [](V x, V w, V m) {
    return weighted_norm("N_VWrmsNormMask", masked_squares, x, w, m);
  };
}

// Each of these is one pass over memory, or a few if it has many vectors.
void set_fused(N_Vector_Ops ops) {
  using enum Formula;
  using V = N_Vector;
  ops->nvlinearcombination = [](int terms, double* c, V* x, V z) {
    return operations("N_VLinearCombination", z, [&](auto add) {
      add(scale, c[0], x[0], 0, x[0], z);
      for (int j = 1; j < terms; ++j) add(linear_sum, c[j], x[j], 1, z, z);
    });
  };
  ops->nvscaleaddmulti = [](int count, double* a, V x, V* y, V* z) {
    return operations("N_VScaleAddMulti", z[0], [&](auto add) {
      for (int i = 0; i < count; ++i) add(linear_sum, a[i], x, 1, y[i], z[i]);
    });
  };
  ops->nvlinearsumvectorarray = [](int count, double a, V* x, double b, V* y, V* z) {
    return operations("N_VLinearSumVectorArray", z[0], [&](auto add) {
      for (int i = 0; i < count; ++i) add(linear_sum, a, x[i], b, y[i], z[i]);
    });
  };
  ops->nvscalevectorarray = [](int count, double* c, V* x, V* z) {
    return operations("N_VScaleVectorArray", z[0], [&](auto add) {
      for (int i = 0; i < count; ++i) add(scale, c[i], x[i], 0, x[i], z[i]);
    });
  };
  ops->nvconstvectorarray = [](int count, double c, V* z) {
    return operations("N_VConstVectorArray", z[0], [&](auto add) {
      for (int i = 0; i < count; ++i) add(constant, c, z[i], 0, z[i], z[i]);
    });
  };
  ops->nvscaleaddmultivectorarray = [](int count, int terms, double* a, V* x, V** y, V** z) {
    return operations("N_VScaleAddMultiVectorArray", z[0][0], [&](auto add) {
      for (int i = 0; i < count; ++i) {
        for (int j = 0; j < terms; ++j) add(linear_sum, a[j], x[i], 1, y[j][i], z[j][i]);
      }
    });
  };
  ops->nvlinearcombinationvectorarray = [](int count, int terms, double* c, V** x, V* z) {
    return operations("N_VLinearCombinationVectorArray", z[0], [&](auto add) {
      for (int i = 0; i < count; ++i) {
        add(scale, c[0], x[0][i], 0, x[0][i], z[i]);
        for (int j = 1; j < terms; ++j) add(linear_sum, c[j], x[j][i], 1, z[i], z[i]);
      }
    });
  };
}

}  // namespace

void set_arithmetic(N_Vector_Ops ops) {
  set_entrywise(ops);
  set_reductions(ops);
  set_fused(ops);
}

}  // namespace lanewise::sundials
