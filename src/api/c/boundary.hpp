// The boundary with C: no exception crosses it, and every failure leaves its reason behind.
#pragma once

#include <lanewise/c_bridge.hpp>

#include <string_view>

#include "core/message.hpp"

namespace lanewise::detail {

/// For a catch block: records the exception, and returns its code.
int report_exception(const char* call) noexcept;

template <class Body>
int status_of(const char* call, const Body& body) noexcept {
  try {
    body();
    return LANEWISE_OK;
  } catch (...) {
    return report_exception(call);
  }
}

template <class Pointer>
Pointer not_null(std::string_view name, Pointer pointer) {
  if (pointer == nullptr) throw UsageError(message(name, " is NULL"));
  return pointer;
}

/// A null view is an empty one.
template <class T, class View>
Batch<T> batch_of(const View* view) {
  if (!view) return {};
  return {static_cast<T*>(view->data), view->lanes, view->entries, view->lane_stride, view->entry_stride};
}

/// The C and C++ enumerations list their members in the same order.
template <class Enum>
Enum enumerator(std::string_view name, int value, Enum last) {
  if (value < 0 || value > static_cast<int>(last)) {
    throw UsageError(message(name, " is ", value, ", which is no lanewise_", name));
  }
  return static_cast<Enum>(value);
}

}  // namespace lanewise::detail
