#pragma once

#include <lanewise/kernel/detail/block/footprint.hpp>

#include "core/backend.hpp"

namespace lanewise::detail::cuda {

inline constexpr int kLargestRegistersN = 32;
inline constexpr int kLargestBlockedN = 1024;

template <class T>
BackendPtr<T> make_registers_lu(const Device& device, const Problem& problem);

template <class T>
BackendPtr<T> make_shared_lu(const Device& device, const Problem& problem);

/// The largest lane that fits in a block's shared memory.
template <class T>
Index largest_shared_n(const Hardware& hardware) {
  return shared::largest_n(sizeof(T), hardware.shared_per_block);
}

template <class T>
BackendPtr<T> make_blocked_lu(const Device& device, const Problem& problem);

enum class Library { cublas, cusolver };

template <class T>
BackendPtr<T> make_vendor_lu(const Device& device, const Problem& problem, Library factors, Library solves);

}  // namespace lanewise::detail::cuda
