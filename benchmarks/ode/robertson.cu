#include "fused.hpp"
#include "ode/published.hpp"

namespace lanewise::bench {

Timed robertson(const Device& device, const ode::Options& options, const Advance& advance) {
  return fused<models::Robertson>(device, options, advance);
}

}  // namespace lanewise::bench
