#pragma once

#include <lanewise/export.h>
#include <lanewise/batch.hpp>

#ifndef __CUDACC_RTC__
#include <cstdint>
#include <string_view>
#endif

namespace lanewise {

/// Why a lane has no factors.
enum class Reason : unsigned char {
  none,        ///< The lane is good.
  singular,    ///< A pivot is zero, below the smallest normal number or, in QR, within the tolerance.
  not_finite,  ///< The matrix holds a NaN or an infinity, or elimination overflowed.
  not_positive_definite,  ///< A Cholesky pivot is negative, or within the tolerance.
  unstable,               ///< No pivots that were tried keep the growth of the factors within bounds.
  rank_deficient,         ///< A Qr plan met a column that depends on those before it.
  not_converged,          ///< The iteration of an eigendecomposition ran out.
  not_factored,           ///< The lane has not been given a matrix yet.
};

#ifndef __CUDACC_RTC__
/// Such as "singular". The text is static and ends in a null character.
LANEWISE_API std::string_view to_string(Reason reason);
#endif

/// The outcome of one lane's latest factorisation.
struct alignas(8) LaneStatus {
  Reason reason = Reason::none;
  bool fell_back = false;  ///< Diagonal or shared pivots failed their check, so it was pivoted partially.
  int position = -1;       ///< The column, from 0, at which a failed lane stopped.
};

/// The outcome over all lanes.
struct Report {
  Index failed = 0;              ///< How many lanes failed.
  Index first_lane = -1;         ///< The lowest failed lane.
  Reason reason = Reason::none;  ///< Why that lane failed,
  Index position = -1;           ///< and at which column.
  Index fell_back = 0;           ///< How many lanes had to be factored again, with partial pivoting.

  [[nodiscard]] LANEWISE_ANYWHERE bool ok() const { return failed == 0; }
};

}  // namespace lanewise
