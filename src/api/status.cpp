#include <lanewise/status.hpp>

namespace lanewise {

std::string_view to_string(Reason reason) {
  switch (reason) {
    case Reason::none:
      return "none";
    case Reason::singular:
      return "singular";
    case Reason::not_finite:
      return "not finite";
    case Reason::not_positive_definite:
      return "not positive definite";
    case Reason::unstable:
      return "unstable";
    case Reason::rank_deficient:
      return "rank deficient";
    case Reason::not_converged:
      return "not converged";
    case Reason::not_factored:
      return "not factored";
  }
  return "unknown";
}

}  // namespace lanewise
