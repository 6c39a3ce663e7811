// Reactors for lanewise::ode, from a mechanism that `python -m lanewise.chemistry` has turned into a header.
#pragma once

#include <lanewise/chemistry/reactor.hpp>
#include <lanewise/chemistry/staged.hpp>
#include <lanewise/ode.hpp>
