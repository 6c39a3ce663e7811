// Lanewise solves many small independent linear systems ("lanes") at once, on a GPU or a CPU.
#pragma once

#include <lanewise/version.h>
#include <lanewise/batch.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/device.hpp>
#include <lanewise/error.hpp>
#include <lanewise/plans.hpp>
#include <lanewise/scalar.hpp>
#include <lanewise/solver.hpp>
#include <lanewise/sparsity.hpp>
#include <lanewise/status.hpp>
