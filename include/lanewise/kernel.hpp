// Factor and solve one lane inside your own kernel or loop. These headers need no library and no special
// flag, and NVRTC compiles them. docs/kernel.md says which class suits which size.
#pragma once

#include <lanewise/kernel/math.hpp>
#include <lanewise/kernel/sparse_lu.hpp>
#include <lanewise/kernel/thread_lu.hpp>

#ifdef __CUDACC__
#include <lanewise/kernel/block_lu.cuh>
#include <lanewise/kernel/warp_lu.cuh>
#endif
