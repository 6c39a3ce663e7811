// The instruction sets that the kernels are built for. It must come before any Highway header.
#pragma once

// The others would lengthen the build for no gain, or have vectors that cannot be kept in arrays.
// The bit after HWY_NEON is HWY_NEON_WITHOUT_AES, which plain aarch64 needs and Highway 1.0.3 does not name.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_NEON << 1 | HWY_EMU128 | HWY_SCALAR))
