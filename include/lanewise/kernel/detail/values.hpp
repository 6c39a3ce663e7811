// The types that the kernel classes accept: float, double, any library's complex numbers, and packs.
#pragma once

#include <lanewise/detail/arithmetic.hpp>
#include <lanewise/detail/pack.hpp>
#include <lanewise/kernel/math.hpp>
#include <lanewise/kernel/pack_status.hpp>

#ifdef __CUDACC__
#include <lanewise/kernel/detail/eliminate.cuh>
#endif

namespace lanewise::detail {

template <class T>
concept RealNumber = kSame<T, double> || kSame<T, float>;

/// As those of std, cuda::std and thrust are: a real part, and then an imaginary one.
template <class T>
concept ComplexNumber = RealNumber<typename T::value_type> &&
                        sizeof(T) == 2 * sizeof(typename T::value_type) && requires { sizeof(T{}.imag()); };

template <class T>
concept PackOfNumbers = requires { typename T::Truth; };

template <class T>
struct WorkingType {
  using Type = T;
};

template <ComplexNumber T>
struct WorkingType<T> {
  using Type = Complex<typename T::value_type>;
};

/// What the arithmetic on a caller's T is done in.
template <class T>
using Working = typename WorkingType<T>::Type;

/// Complex numbers are copied as bytes, since kernels cannot call the members of std::complex.
template <class T, class Given>
LANEWISE_PORTABLE Working<T> to_working(const Given& value) {
  if constexpr (ComplexNumber<Given>) {
    typename Given::value_type parts[2];
    memcpy(parts, &value, sizeof parts);
    return Working<T>(parts[0], parts[1]);
  } else {
    return Working<T>(value);
  }
}

template <class T>
LANEWISE_PORTABLE void assign(T& to, const Working<T>& value) {
  if constexpr (ComplexNumber<T>) {
    memcpy(static_cast<void*>(&to), &value, sizeof value);
  } else {
    to = value;
  }
}

// nvcc warns that a function for both devices calls a host lambda, even where only the host calls it. Its
// warning 20011, that a kernel would call a function that lacks __device__, stays on.
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 20013, 20014, 20015
#endif
template <class T, class Entry>
LANEWISE_PORTABLE Working<T> read_entry(Entry& entry, int row, int column) {
  return to_working<T>(entry(row, column));
}
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diagnostic pop
#endif

/// size_of and not_a_number, for packs too.
template <class V>
LANEWISE_PORTABLE RealOf<V> size_in_lanes(const V& value) {
  if constexpr (PackOfNumbers<V>) {
    return math::abs(value);
  } else {
    return size_of(value);
  }
}

template <class V>
LANEWISE_PORTABLE V nan_in_lanes() {
  if constexpr (PackOfNumbers<V>) {
    return not_a_number<ScalarOf<V>>();
  } else {
    return not_a_number<V>();
  }
}

/// The largest size among some values, which is not finite if one of them is not.
template <class V>
class LargestSize {
  using R = RealOf<V>;

 public:
  LANEWISE_PORTABLE void add(const V& value) {
#ifdef __CUDA_ARCH__
    if constexpr (!PackOfNumbers<V>) bits_ = max(bits_, cuda::magnitude_bits(value));
#else
    const R size = size_in_lanes(value);
    largest_ = math::select(size > largest_, size, largest_);
    zero_or_nan_ += size * 0;
#endif
  }

  [[nodiscard]] LANEWISE_PORTABLE R get() const {
#ifdef __CUDA_ARCH__
    return cuda::from_magnitude_bits<ScalarOf<R>>(bits_);
#else
    return largest_ + zero_or_nan_;
#endif
  }

 private:
  int bits_ = 0;  ///< A GPU compares the leading bits, in a third of the instructions.
  R largest_ = 0;
  R zero_or_nan_ = 0;
};

/// A LaneStatus, or a PackStatus if R is a pack. `why(lane)` is asked only about lanes that are not good.
template <class R, class Why>
LANEWISE_PORTABLE auto status_of_lanes(const decltype(R{} < R{})& good, const Why& why) {
  if constexpr (PackOfNumbers<R>) {
    kernel::PackStatus<kWidth<R>> status;
    if (math::all(good)) return status;
    for (int lane = kWidth<R> - 1; lane >= 0; --lane) {
      if (!good[lane]) static_cast<LaneStatus&>(status) = status.lanes[lane] = why(lane);
    }
    return status;
  } else {
    return good ? LaneStatus{} : why(0);
  }
}

}  // namespace lanewise::detail
