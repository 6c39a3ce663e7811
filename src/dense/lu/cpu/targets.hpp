// The instruction sets that the kernels are built for. It must come before any Highway header.
#pragma once

// The others would lengthen the build for no gain, or have vectors that cannot be kept in arrays.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
