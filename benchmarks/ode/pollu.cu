#include "fused.hpp"
#include "models.hpp"

namespace lanewise::bench {

Timed pollu_plain_slope(const Device& device, const ode::Options& options, const Advance& advance) {
  return fused<PlainSlope<1>>(device, options, advance);
}

Timed pollu_constexpr_slope(const Device& device, const ode::Options& options, const Advance& advance) {
  return fused<ConstexprSlope<1>>(device, options, advance);
}

Timed pollu_with_jacobian(const Device& device, const ode::Options& options, const Advance& advance) {
  return fused<WithJacobian<1>>(device, options, advance);
}

}  // namespace lanewise::bench
