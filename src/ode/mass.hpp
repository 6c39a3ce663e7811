#pragma once

#include <lanewise/ode/detail/engine.hpp>

namespace lanewise::ode::detail {

/// Finds the algebraic equations of a mass matrix, and puts both on the device.
template <class T>
Mass<T> upload_mass(Arrays& arrays, int n, std::vector<MassEntry> entries);

}  // namespace lanewise::ode::detail
