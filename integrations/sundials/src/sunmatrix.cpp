#include "sunmatrix.hpp"

#include <new>
#include <utility>

#include "any_vector.hpp"
#include "boundary.hpp"

namespace lanewise::sundials {
namespace {

// Every custom matrix has this id, so the function's address is what marks ours.
SUNMatrix_ID matrix_id(SUNMatrix /*A*/) { return SUNMATRIX_CUSTOM; }

SUNMatrix wrap(std::shared_ptr<Matrix> matrix, SUNContext context) {
  auto content = std::make_unique<MatrixContent>();
  content->matrix = std::move(matrix);
  SUNMatrix A = SUNMatNewEmpty(context);
  if (!A) throw std::bad_alloc();
  A->content = content.release();
  return A;
}

SUNMatrix clone(SUNMatrix model) {
  return guarded("SUNMatClone", SUNMatrix{}, [&] {
    SUNMatrix A = wrap(matrix_of(model).clone(), model->sunctx);
    *A->ops = *model->ops;
    return A;
  });
}

void destroy(SUNMatrix A) {
  status_of("SUNMatDestroy", [&] { matrix_of(A).end_loan(); });
  delete static_cast<MatrixContent*>(A->content);
  SUNMatFreeEmpty(A);
}

template <bool Transposed>
int multiply(SUNMatrix A, N_Vector x, N_Vector y) {
  return status_of(Transposed ? "SUNMatHermitianTransposeVec" : "SUNMatMatvec", [&] {
    Matrix& matrix = matrix_of(A);
    const Input in = view_of("x", x, matrix.shape());
    const Output out = view_of("y", y, matrix.shape());
    if (in.data == out.data) refuse("x and y are the same vector");
    matrix.multiply(Transposed, in, out);
  });
}

int space(SUNMatrix A, long* reals, long* integers) {
  return status_of("SUNMatSpace", [&] {
    const Matrix& matrix = matrix_of(A);
    const Sparsity& pattern = matrix.structure().sparsity();
    *not_null("lenrw", reals) = matrix.size();
    *not_null("leniw", integers) = 2 + std::ssize(pattern.starts()) + std::ssize(pattern.indices());
  });
}

// A template, so that it can ask which members this version of SUNDIALS has.
template <class Ops>
void set_operations(Ops* ops) {
  ops->getid = matrix_id;
  ops->clone = clone;
  ops->destroy = destroy;
  ops->zero = [](SUNMatrix A) { return status_of("SUNMatZero", [&] { matrix_of(A).zero(); }); };
  ops->copy = [](SUNMatrix from, SUNMatrix to) {
    return status_of("SUNMatCopy", [&] { matrix_of(to).copy_from(matrix_of(from)); });
  };
  ops->scaleadd = [](double c, SUNMatrix A, SUNMatrix B) {
    return status_of("SUNMatScaleAdd", [&] { matrix_of(A).scale_add(c, &matrix_of(B)); });
  };
  ops->scaleaddi = [](double c, SUNMatrix A) {
    return status_of("SUNMatScaleAddI", [&] { matrix_of(A).scale_add(c, nullptr); });
  };
  ops->matvec = multiply<false>;
  if constexpr (requires { ops->space; }) ops->space = space;
  if constexpr (requires { ops->mathermitiantransposevec; }) ops->mathermitiantransposevec = multiply<true>;
}

}  // namespace

SUNMatrix make_sunmatrix(const Shape& shape, std::shared_ptr<const Structure> structure, SUNContext context) {
  auto matrix = std::make_shared<Matrix>(shape, std::move(structure));
  matrix->zero();
  SUNMatrix A = wrap(std::move(matrix), context);
  set_operations(A->ops);
  return A;
}

MatrixContent& content_of(SUNMatrix A) {
  if (not_null("a matrix", A)->ops->getid != matrix_id) refuse("a matrix is not a Lanewise matrix");
  return *static_cast<MatrixContent*>(A->content);
}

}  // namespace lanewise::sundials

using namespace lanewise::sundials;

sunrealtype* SUNMatrix_Lanewise_Data(SUNMatrix A) {
  return guarded<double*>(__func__, nullptr, [&] { return matrix_of(A).write().data; });
}

sunindextype SUNMatrix_Lanewise_NumLanes(SUNMatrix A) {
  return guarded<sunindextype>(__func__, -1, [&] { return matrix_of(A).shape().lanes; });
}

sunindextype SUNMatrix_Lanewise_LaneRows(SUNMatrix A) {
  return guarded<sunindextype>(__func__, -1, [&] { return matrix_of(A).shape().n; });
}

sunindextype SUNMatrix_Lanewise_LaneEntries(SUNMatrix A) {
  return guarded<sunindextype>(__func__, -1, [&] { return matrix_of(A).structure().sparsity().entries(); });
}

sunindextype SUNMatrix_Lanewise_NumColours(SUNMatrix A) {
  return guarded<sunindextype>(__func__, -1, [&] { return matrix_of(A).structure().colours(); });
}

int SUNMatrix_Lanewise_CopyToDevice(SUNMatrix A, const sunrealtype* host) {
  return status_of(__func__, [&] {
    Matrix& matrix = matrix_of(A);
    not_null("host", host);
    matrix.shape().device.copy(matrix.overwrite().data, host, matrix.size() * sizeof(double));
  });
}

int SUNMatrix_Lanewise_CopyFromDevice(SUNMatrix A, sunrealtype* host) {
  return status_of(__func__, [&] {
    Matrix& matrix = matrix_of(A);
    matrix.shape().device.copy(not_null("host", host), matrix.read().data, matrix.size() * sizeof(double));
  });
}
