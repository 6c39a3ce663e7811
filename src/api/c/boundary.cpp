#include "api/c/boundary.hpp"

#include <array>
#include <cstdio>
#include <new>

namespace lanewise {
namespace {

// Of fixed size, because it must also be able to say that memory ran out.
thread_local std::array<char, 512> last_error{};

}  // namespace

void record_error(const char* call, const char* reason) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s: %s", call, reason);
}

int detail::report_exception(const char* call) noexcept {
  const auto report = [call](int code, const char* reason) {
    record_error(call, reason);
    return code;
  };
  try {
    throw;
  } catch (const UsageError& error) {
    return report(LANEWISE_USAGE_ERROR, error.what());
  } catch (const OutOfMemory& error) {
    return report(LANEWISE_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return report(LANEWISE_OUT_OF_MEMORY, "the host's memory ran out");
  } catch (const DeviceError& error) {
    return report(LANEWISE_DEVICE_ERROR, error.what());
  } catch (const std::exception& error) {
    return report(LANEWISE_OTHER_ERROR, error.what());
  } catch (...) {
    return report(LANEWISE_OTHER_ERROR, "unknown exception");
  }
}

Method from_c(lanewise_method method) { return detail::enumerator("method", method, Method::qr); }
Pivoting from_c(lanewise_pivoting pivoting) {
  return detail::enumerator("pivoting", pivoting, Pivoting::diagonal_first);
}
Precision from_c(lanewise_factors factors) {
  return detail::enumerator("factors", factors, Precision::single);
}
Ordering from_c(lanewise_ordering ordering) {
  return detail::enumerator("ordering", ordering, Ordering::metis);
}

}  // namespace lanewise

int lanewise_version(void) { return LANEWISE_VERSION; }

const char* lanewise_last_error(void) { return lanewise::last_error.data(); }

const char* lanewise_reason_text(lanewise_reason reason) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is terminated.
  return lanewise::to_string(static_cast<lanewise::Reason>(reason)).data();
}
