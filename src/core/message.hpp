#pragma once

#include <sstream>
#include <string>

namespace lanewise::detail {

/// Joins the parts of an error message.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

}  // namespace lanewise::detail
