#pragma once

#include <cstddef>
#include <cstdint>

#include "core/backend.hpp"

namespace lanewise::detail::cpu {

/// In bytes. No vector is wider.
inline constexpr Index kCacheLine = 64;

/// The first address from `address` on that begins a cache line.
template <class T>
T* next_cache_line(T* address) {
  const std::uintptr_t skipped = -reinterpret_cast<std::uintptr_t>(address) % kCacheLine / sizeof(T);
  return address + skipped;
}

/// The least count of T, from `count` on, that fills whole cache lines.
template <class T>
Index whole_lines(Index count) {
  return round_up<Index>(count, kCacheLine / sizeof(T));
}

/// An array that begins a cache line, even if the caller's allocator does not align that far.
template <class T>
T* take_aligned(Arena& arena, Index count) {
  return next_cache_line(arena.take<T>(count + whole_lines<T>(1)));
}

}  // namespace lanewise::detail::cpu
