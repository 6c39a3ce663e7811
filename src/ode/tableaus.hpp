#pragma once

#include <lanewise/ode/detail/job.hpp>
#include <lanewise/ode/options.hpp>

namespace lanewise::ode::detail {

template <class T>
Tableau<T> tableau_of(Method method);

}  // namespace lanewise::ode::detail
