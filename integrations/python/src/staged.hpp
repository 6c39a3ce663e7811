// A staged model whose callbacks are in a module.
#pragma once

#include <lanewise/ode/module.hpp>
#include <lanewise/ode/staged.hpp>

#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace lanewise::python {

/// How a callback's kernel is launched. Each point has `scratch` numbers to work in.
struct Launch {
  int threads, points_in_block, parts;
  Index scratch;
};

struct StagedModule {
  Sparsity sparsity;
  std::map<std::string, Launch> callbacks;
  std::vector<double> mass;
  std::vector<ode::Event> events;
};

template <class T>
ode::StagedModel<T> staged_model(const Device& device, const ode::Module& module,
                                 const StagedModule& contents, Batch<const T> parameters);

}  // namespace lanewise::python
