// Stiff ODEs and index-1 DAEs, with a step size for each lane. docs/ode.md is the manual.
#pragma once

#include <lanewise/lanewise.hpp>
#include <lanewise/ode/integrator.hpp>
#include <lanewise/ode/module.hpp>
#include <lanewise/ode/staged.hpp>
