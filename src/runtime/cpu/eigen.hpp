// Comes before any other use of Eigen on complex numbers.
#pragma once

#include <Eigen/Core>

#include <complex>

// Eigen's vector form of complex division multiplies before it divides. Far from 1 that overflows or
// underflows, and gives a wrong quotient without a NaN. These make it use the scalar form.
namespace Eigen::internal {

template <class R>
struct functor_traits<div_assign_op<std::complex<R>, std::complex<R>>> {
  enum { Cost = 10 * NumTraits<R>::MulCost, PacketAccess = 0 };
};

template <class R>
struct functor_traits<scalar_quotient_op<std::complex<R>, std::complex<R>>> {
  enum { Cost = 10 * NumTraits<R>::MulCost, PacketAccess = 0 };
};

}  // namespace Eigen::internal
