// A Matrix as a SUNMatrix.
#pragma once

#include <lanewise/sundials.hpp>

#include <any>
#include <memory>

#include "matrix.hpp"

namespace lanewise::sundials {

/// What a Jacobian by difference quotients needs. It lives in the matrix, because the callback's only other
/// context is the user's.
struct Quotients {
  void* integrator = nullptr;
  std::any function;  ///< The user's, whose type depends on the package.
  int (*get_weights)(void*, N_Vector) = nullptr;
  int (*get_step)(void*, sunrealtype*) = nullptr;
  N_Vector u_scale = nullptr;
  Owned<N_Vector> spare;  ///< IDA and KINSOL lend one vector too few.
};

struct MatrixContent {
  std::shared_ptr<Matrix> matrix;
  Quotients quotients;
};

SUNMatrix make_sunmatrix(const Shape& shape, std::shared_ptr<const Structure> structure, SUNContext context);

/// Both throw if A is another kind of matrix.
MatrixContent& content_of(SUNMatrix A);
inline Matrix& matrix_of(SUNMatrix A) { return *content_of(A).matrix; }

}  // namespace lanewise::sundials
