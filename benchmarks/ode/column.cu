#include "fused.hpp"
#include "models.hpp"

namespace lanewise::bench {

Timed column_with_jacobian(const Device& device, const ode::Options& options, const Advance& advance) {
  return fused<WithJacobian<3>>(device, options, advance);
}

}  // namespace lanewise::bench
