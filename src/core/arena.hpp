// Whatever needs memory lists its arrays once, in reserve(Arena&). That both measures and places them.
#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/detail/portable.hpp>

#include <cstddef>

namespace lanewise::detail {

/// Carves one allocation into arrays. Without a base it only measures.
class Arena {
 public:
  explicit Arena(std::byte* base = nullptr) : base_(base) {}

  template <class U>
  U* take(Index count) {
    const std::size_t offset = round_up(used_, kAlignment);
    used_ = offset + static_cast<std::size_t>(count) * sizeof(U);
    return base_ ? reinterpret_cast<U*>(base_ + offset) : nullptr;
  }

  [[nodiscard]] bool only_measures() const { return base_ == nullptr; }
  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  static constexpr std::size_t kAlignment = 64;
  std::byte* base_;
  std::size_t used_ = 0;
};

/// Leaves the owner's arrays null.
template <class Owner>
std::size_t bytes_for(Owner& owner) {
  Arena measure;
  owner.reserve(measure);
  return measure.used();
}

template <class Owner>
Buffer<std::byte> memory_for(Owner& owner, const Device& device) {
  Buffer<std::byte> memory(device, static_cast<Index>(bytes_for(owner)));
  Arena arena(memory.data());
  owner.reserve(arena);
  return memory;
}

}  // namespace lanewise::detail
