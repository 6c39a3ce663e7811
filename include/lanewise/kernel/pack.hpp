// Several lanes in one value, for the CPU's vector units. Code that is written with operators, select and any
// works on a pack as it does on one number.
#pragma once

#include <lanewise/detail/portable.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace lanewise::detail {

#ifdef __CUDA_ARCH__
// nvcc refuses vector types in a function that is marked for both devices, even if only the host calls it. So
// its device pass sees a stand-in, and a kernel that does use a pack fails to link with this name.
extern "C" __device__ void lanewise_packs_are_for_the_host_only();
LANEWISE_PORTABLE void require_host() { lanewise_packs_are_for_the_host_only(); }

template <class T, int Width>
struct VectorOf {
  using Type = T;
};
#else
LANEWISE_PORTABLE void require_host() {}

template <class T, int Width>
struct VectorOf {
  typedef T Type __attribute__((vector_size(Width * sizeof(T))));  // nvcc would drop it from an alias.
};
#endif

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

}  // namespace lanewise::detail

namespace lanewise::kernel {

/// What a comparison of two Pack<T, Width> gives: a truth value for each lane.
template <class T, int Width>
struct alignas(Width * sizeof(T)) Mask {
  using Word = std::make_signed_t<detail::BitsOf<T>>;
  using Vector = typename detail::VectorOf<Word, Width>::Type;

  Vector vector;  ///< All bits of a lane are set, or none.

  Mask() = default;
  LANEWISE_PORTABLE explicit Mask(bool all) : vector(Vector{} - Word{all}) {}

  LANEWISE_PORTABLE static Mask of(const Vector& words) {
    detail::require_host();
    Mask mask;
    mask.vector = words;
    return mask;
  }

  LANEWISE_PORTABLE bool operator[](int lane) const { return reinterpret_cast<const Word*>(this)[lane] != 0; }

  friend LANEWISE_PORTABLE Mask operator!(const Mask& a) { return of(~a.vector); }
  friend LANEWISE_PORTABLE Mask operator&&(const Mask& a, const Mask& b) { return of(a.vector & b.vector); }
  friend LANEWISE_PORTABLE Mask operator||(const Mask& a, const Mask& b) { return of(a.vector | b.vector); }
};

/// `Width` lanes of float or double. A number converts to a pack that holds it in every lane.
template <class T, int Width>
struct alignas(Width * sizeof(T)) Pack {
  static_assert(std::is_same_v<T, double> || std::is_same_v<T, float>, "A Pack holds double or float");
  static_assert(Width >= 2 && Width <= 16 && (Width & (Width - 1)) == 0,
                "A Pack has 2, 4, 8 or 16 lanes. For one lane, use the number itself");

  using Scalar = T;
  using Vector = typename detail::VectorOf<T, Width>::Type;
  using Truth = Mask<T, Width>;
  static constexpr int kWidth = Width;

  Vector vector;  ///< The compiler's own type, which intrinsics accept.

  Pack() = default;
  LANEWISE_PORTABLE Pack(T all) : vector(all - Vector{}) {}  // A sum would lose the sign of zero.

  LANEWISE_PORTABLE static Pack of(const Vector& numbers) {
    detail::require_host();
    Pack pack;
    pack.vector = numbers;
    return pack;
  }

  /// From and to `Width` neighbours in memory, which need no special alignment.
  LANEWISE_PORTABLE static Pack load(const T* first) {
    Vector numbers;
    std::memcpy(&numbers, first, sizeof numbers);
    return of(numbers);
  }
  LANEWISE_PORTABLE void store(T* first) const { std::memcpy(first, &vector, sizeof vector); }

  LANEWISE_PORTABLE T& operator[](int lane) { return reinterpret_cast<T*>(this)[lane]; }
  LANEWISE_PORTABLE T operator[](int lane) const { return reinterpret_cast<const T*>(this)[lane]; }

  friend LANEWISE_PORTABLE Pack operator+(const Pack& a) { return a; }
  friend LANEWISE_PORTABLE Pack operator-(const Pack& a) { return of(-a.vector); }
  friend LANEWISE_PORTABLE Pack operator+(const Pack& a, const Pack& b) { return of(a.vector + b.vector); }
  friend LANEWISE_PORTABLE Pack operator-(const Pack& a, const Pack& b) { return of(a.vector - b.vector); }
  friend LANEWISE_PORTABLE Pack operator*(const Pack& a, const Pack& b) { return of(a.vector * b.vector); }
  friend LANEWISE_PORTABLE Pack operator/(const Pack& a, const Pack& b) { return of(a.vector / b.vector); }
  LANEWISE_PORTABLE Pack& operator+=(const Pack& b) { return *this = *this + b; }
  LANEWISE_PORTABLE Pack& operator-=(const Pack& b) { return *this = *this - b; }
  LANEWISE_PORTABLE Pack& operator*=(const Pack& b) { return *this = *this * b; }
  LANEWISE_PORTABLE Pack& operator/=(const Pack& b) { return *this = *this / b; }

  friend LANEWISE_PORTABLE Truth operator==(const Pack& a, const Pack& b) {
    return truth(a.vector == b.vector);
  }
  friend LANEWISE_PORTABLE Truth operator!=(const Pack& a, const Pack& b) {
    return truth(a.vector != b.vector);
  }
  friend LANEWISE_PORTABLE Truth operator<(const Pack& a, const Pack& b) {
    return truth(a.vector < b.vector);
  }
  friend LANEWISE_PORTABLE Truth operator<=(const Pack& a, const Pack& b) {
    return truth(a.vector <= b.vector);
  }
  friend LANEWISE_PORTABLE Truth operator>(const Pack& a, const Pack& b) { return b < a; }
  friend LANEWISE_PORTABLE Truth operator>=(const Pack& a, const Pack& b) { return b <= a; }

 private:
  /// Compilers disagree on which 64-bit integer type a comparison gives.
  template <class Words>
  LANEWISE_PORTABLE static Truth truth(const Words& words) {
    auto mask = Truth::of((typename Truth::Vector)words);
#if defined(__x86_64__) && !defined(__AVX512F__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
    // In a function that only its target attribute gives AVX-512, GCC 12 merges two comparisons into one that
    // it then does lane by lane.
    if constexpr (sizeof mask == 64) asm("" : "+m"(mask.vector));
#endif
    return mask;
  }
};

/// In each lane, `yes` where the mask is true and `no` elsewhere.
template <class T, int Width>
LANEWISE_PORTABLE Pack<T, Width> select(const Mask<T, Width>& mask,
                                        const std::type_identity_t<Pack<T, Width>>& yes,
                                        const std::type_identity_t<Pack<T, Width>>& no) {
  // By bits, because GCC 12 can crash on the conditional operator for vectors.
  using Words = typename Mask<T, Width>::Vector;
  Words bits = mask.vector;
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
  // With SSE2 alone it also crashes on the one that it makes of these, unless the mask is hidden.
  if constexpr (sizeof(Words) == 16) asm("" : "+x"(bits));
#endif
  const Words chosen =
      (__builtin_bit_cast(Words, yes.vector) & bits) | (__builtin_bit_cast(Words, no.vector) & ~bits);
  return Pack<T, Width>::of(__builtin_bit_cast(typename Pack<T, Width>::Vector, chosen));
}

template <class T, int Width>
LANEWISE_PORTABLE bool any(const Mask<T, Width>& mask) {
  if constexpr (Width == 2) {
    return (static_cast<int>(mask[0]) | static_cast<int>(mask[1])) != 0;
  } else {
    Mask<T, Width / 2> halves[2];
    std::memcpy(halves, &mask, sizeof halves);
    return any(halves[0] || halves[1]);
  }
}

template <class T, int Width>
LANEWISE_PORTABLE bool all(const Mask<T, Width>& mask) {
  return !any(!mask);
}

}  // namespace lanewise::kernel
