// Making, cloning and reaching into our N_Vector.
#include <cstdio>
#include <limits>
#include <new>
#include <vector>

#include "boundary.hpp"
#include "compute/tasks.hpp"
#include "vector.hpp"

namespace lanewise::sundials {
namespace {

constexpr N_Vector kNoVector = nullptr;
constexpr double* kNoData = nullptr;

// Every custom vector has this id, so the function's address is what marks ours.
N_Vector_ID vector_id(N_Vector /*v*/) { return SUNDIALS_NVEC_CUSTOM; }

std::size_t bytes_of(const Vector& vector) { return vector.shape().length() * sizeof(double); }

N_Vector wrap(std::unique_ptr<Vector> vector, SUNContext context) {
  N_Vector v = N_VNewEmpty(context);
  if (!v) throw std::bad_alloc();
  v->content = vector.release();
  return v;
}

N_Vector clone(N_Vector model, bool with_memory) {
  return guarded("N_VClone", kNoVector, [&] {
    std::unique_ptr<Vector> vector = vector_of(model).empty_clone();
    if (with_memory) vector->allocate();
    N_Vector v = wrap(std::move(vector), model->sunctx);
    *v->ops = *model->ops;
    return v;
  });
}

void destroy(N_Vector v) {
  Vector* const vector = as_ours(v);
  if (vector) status_of("N_VDestroy", [&] { vector->data(); });  // Queued operations may still use it.
  delete vector;
  N_VFreeEmpty(v);
}

template <bool OnGpu>
double* data_if_on(N_Vector v) {
  return guarded(OnGpu ? "N_VGetDeviceArrayPointer" : "N_VGetArrayPointer", kNoData, [&] {
    Vector& vector = vector_of(v);
    if (vector.shape().device.is_gpu() != OnGpu) return kNoData;
    // SUNDIALS' own difference quotients and preconditioners hold host pointers across vector operations.
    if (!OnGpu) vector.never_lag();
    return vector.data();
  });
}

void print(N_Vector v, FILE* file) {
  status_of("N_VPrintFile", [&] {
    Vector& vector = vector_of(v);
    std::vector<double> values(vector.shape().length());
    vector.shape().device.copy(values.data(), vector.view().data, bytes_of(vector));
    for (const double value : values) std::fprintf(file, "%.17g\n", value);
  });
}

sunindextype length(N_Vector v) {
  return guarded("N_VGetLength", sunindextype{-1},
                 [&] { return static_cast<sunindextype>(vector_of(v).shape().length()); });
}

int buffer_size(N_Vector v, sunindextype* size) {
  return status_of("N_VBufSize", [&] {
    const std::size_t bytes = bytes_of(vector_of(v));
    if (std::cmp_greater(bytes, std::numeric_limits<sunindextype>::max())) {
      refuse(bytes, " bytes exceed SUNDIALS' indices");
    }
    *not_null("size", size) = static_cast<sunindextype>(bytes);
  });
}

// A template, so that it can ask which members this version of SUNDIALS has.
template <class Ops>
void set_housekeeping(Ops* ops) {
  ops->nvgetvectorid = vector_id;
  ops->nvclone = [](N_Vector v) { return clone(v, true); };
  ops->nvcloneempty = [](N_Vector v) { return clone(v, false); };
  ops->nvdestroy = destroy;
  ops->nvgetlength = ops->nvgetlocallength = length;
  ops->nvgetarraypointer = data_if_on<false>;
  ops->nvgetdevicearraypointer = data_if_on<true>;
  ops->nvsetarraypointer = [](double* data, N_Vector v) {
    status_of("N_VSetArrayPointer", [&] { vector_of(v).borrow(data); });
  };
  if constexpr (requires { ops->nvsetdevicearraypointer; }) {
    ops->nvsetdevicearraypointer = ops->nvsetarraypointer;
  }
  if constexpr (requires { ops->nvspace; }) {
    ops->nvspace = [](N_Vector v, sunindextype* reals, sunindextype* integers) {
      *reals = length(v);
      *integers = 2;
    };
  }
  ops->nvbufsize = buffer_size;
  ops->nvbufpack = [](N_Vector v, void* to) {
    return N_VCopyFromDevice_Lanewise(v, static_cast<double*>(to));
  };
  ops->nvbufunpack = [](N_Vector v, void* from) {
    return N_VCopyToDevice_Lanewise(v, static_cast<const double*>(from));
  };
  ops->nvprint = [](N_Vector v) { print(v, stdout); };
  ops->nvprintfile = print;
}

template <class GiveMemory>
N_Vector make(const char* call, sunindextype lanes, sunindextype n, lanewise_layout layout,
              lanewise_device device, SUNContext context, const GiveMemory& give_memory) {
  return guarded(call, kNoVector, [&] {
    require_context(context);
    auto vector = std::make_unique<Vector>(Shape::of(lanes, n, layout, device));
    give_memory(*vector);
    N_Vector v = wrap(std::move(vector), context);
    set_housekeeping(v->ops);
    set_arithmetic(v->ops);
    return v;
  });
}

}  // namespace

Vector* as_ours(N_Vector v) {
  return v && v->ops && v->ops->nvgetvectorid == vector_id ? static_cast<Vector*>(v->content) : nullptr;
}

Vector& vector_of(N_Vector v) {
  Vector* const vector = as_ours(v);
  if (!vector) refuse(v ? "a vector is not a Lanewise vector" : "a vector is NULL");
  return *vector;
}

}  // namespace lanewise::sundials

using namespace lanewise::sundials;

N_Vector N_VNew_Lanewise(sunindextype lanes, sunindextype n, lanewise_device device, SUNContext context) {
  return make(__func__, lanes, n, LANEWISE_CONTIGUOUS, device, context, [](Vector& v) { v.allocate(); });
}

N_Vector N_VNewWithLayout_Lanewise(sunindextype lanes, sunindextype n, lanewise_layout layout,
                                   lanewise_device device, SUNContext context) {
  return make(__func__, lanes, n, layout, device, context, [](Vector& v) { v.allocate(); });
}

N_Vector N_VMake_Lanewise(sunindextype lanes, sunindextype n, lanewise_layout layout, sunrealtype* data,
                          lanewise_device device, SUNContext context) {
  return make(__func__, lanes, n, layout, device, context,
              [&](Vector& v) { v.borrow(not_null("data", data)); });
}

sunrealtype* N_VGetData_Lanewise(N_Vector v) {
  return guarded(__func__, kNoData, [&] { return vector_of(v).view().data; });
}

int N_VSetData_Lanewise(N_Vector v, sunrealtype* data) {
  return status_of(__func__, [&] {
    vector_of(v).borrow(data);
    vector_of(v).free_unused_memory();
  });
}

int N_VCopyToDevice_Lanewise(N_Vector v, const sunrealtype* host) {
  return status_of(__func__, [&] {
    Vector& vector = vector_of(v);
    vector.shape().device.copy(vector.view().data, not_null("host", host), bytes_of(vector));
  });
}

int N_VCopyFromDevice_Lanewise(N_Vector v, sunrealtype* host) {
  return status_of(__func__, [&] {
    Vector& vector = vector_of(v);
    vector.shape().device.copy(not_null("host", host), vector.view().data, bytes_of(vector));
  });
}

int N_VSetNorm_Lanewise(N_Vector v, lanewise_norm norm) {
  return status_of(__func__, [&] {
    if (norm != LANEWISE_NORM_WORST_LANE && norm != LANEWISE_NORM_WHOLE_BATCH) {
      refuse("norm is ", norm, ", which is no lanewise_norm");
    }
    vector_of(v).norm = norm;
  });
}

int N_VLaneNorms_Lanewise(N_Vector x, N_Vector weights, sunrealtype* host) {
  return status_of(__func__, [&] {
    Vector& vector = vector_of(x);
    vector.require_like(vector_of(weights));
    const Shape& shape = vector.shape();
    lanewise::Buffer<double> norms(shape.device, shape.lanes);
    for_each_lane(shape.device, shape.lanes,
                  LaneNorms{vector.view(), vector_of(weights).view(), norms.data()});
    shape.device.copy(not_null("host", host), norms.data(), shape.lanes * sizeof(double));
  });
}

int N_VEnableDeferredOps_Lanewise(N_Vector v, sunbooleantype enable) {
  return status_of(__func__, [&] { vector_of(v).defer_in_clones(enable != 0); });
}
