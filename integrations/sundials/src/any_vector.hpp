#pragma once

#include <string_view>

#include "shape.hpp"

namespace lanewise::sundials {

/// This rank's lanes of any kind of N_Vector, up to date. Throws unless they suit a matrix of this shape.
Batch<double> view_of(std::string_view name, N_Vector v, const Shape& matrix);

/// With the same checks, but it leaves deferred operations waiting.
lanewise_layout layout_of(std::string_view name, N_Vector v, const Shape& matrix);

bool spans_ranks(N_Vector v);
/// This rank's part of an MPIPlusX vector, or any other vector itself.
N_Vector local_part(std::string_view name, N_Vector v);

/// If v's error norms are those of its worst lane, so is its N_VWL2Norm from now on.
void measure_length_by_lane(N_Vector v);

}  // namespace lanewise::sundials
