#pragma once

#include <lanewise/ode/detail/engine.hpp>
#include <lanewise/ode/options.hpp>

namespace lanewise::ode::detail {

/// Checks a model and its options, and makes the part of a Job that all advances share.
template <class T>
Job<T> make_job(Arrays& arrays, Index lanes, const Facts& facts, const Options& options);

}  // namespace lanewise::ode::detail
