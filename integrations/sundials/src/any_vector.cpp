#include "any_vector.hpp"

#include <cmath>

#include "boundary.hpp"
#include "vector.hpp"

// Weak, so that we need no MPI: a program that has such a vector has linked the function.
extern "C" [[gnu::weak]] N_Vector N_VGetLocalVector_MPIPlusX(N_Vector v);

namespace lanewise::sundials {
namespace {

Vector& checked(std::string_view name, Vector& ours, const Shape& matrix) {
  if (!matrix.matches(ours.shape())) refuse(name, " has ", ours.shape(), ", but the matrix has ", matrix);
  if (!ours.has_data()) refuse(name, " has no data");
  return ours;
}

double* foreign_data(std::string_view name, N_Vector v, const Shape& matrix) {
  const Index length = v->ops->nvgetlength ? N_VGetLength(v) : 0;
  if (length != matrix.length()) refuse(name, " has length ", length, ", but the matrix has ", matrix);
  double* const on_gpu = v->ops->nvgetdevicearraypointer ? N_VGetDeviceArrayPointer(v) : nullptr;
  if (matrix.device.is_gpu()) {
    if (!on_gpu) refuse(name, " has no data on a GPU, but the matrix has ", matrix);
    return on_gpu;
  }
  // A GPU vector's host array is a stale mirror.
  double* const on_host = !on_gpu && v->ops->nvgetarraypointer ? N_VGetArrayPointer(v) : nullptr;
  if (!on_host) refuse(name, " does not keep its data on the CPU, but the matrix has ", matrix);
  return on_host;
}

}  // namespace

Batch<double> view_of(std::string_view name, N_Vector v, const Shape& matrix) {
  N_Vector local = local_part(name, v);
  if (Vector* const ours = as_ours(local)) return checked(name, *ours, matrix).view();
  return matrix.view(foreign_data(name, local, matrix), matrix.n);
}

lanewise_layout layout_of(std::string_view name, N_Vector v, const Shape& matrix) {
  N_Vector local = local_part(name, v);
  if (Vector* const ours = as_ours(local)) return checked(name, *ours, matrix).shape().layout;
  foreign_data(name, local, matrix);
  return matrix.layout;
}

bool spans_ranks(N_Vector v) { return v->ops->nvgetvectorid && N_VGetVectorID(v) == SUNDIALS_NVEC_MPIPLUSX; }

N_Vector local_part(std::string_view name, N_Vector v) {
  if (!spans_ranks(not_null(name, v))) return v;
  if (!N_VGetLocalVector_MPIPlusX) refuse(name, " is an MPIPlusX vector, but that library is not linked");
  return N_VGetLocalVector_MPIPlusX(v);
}

void measure_length_by_lane(N_Vector v) {
  const Vector* const ours = as_ours(local_part("x", v));
  if (!ours || ours->norm != LANEWISE_NORM_WORST_LANE) return;
  v->ops->nvwl2norm = [](N_Vector x, N_Vector weights) {
    const Index n = vector_of(local_part("x", x)).shape().n;
    return N_VWrmsNorm(x, weights) * std::sqrt(static_cast<double>(n));
  };
}

}  // namespace lanewise::sundials
