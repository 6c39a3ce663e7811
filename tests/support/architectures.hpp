// The manual's table of GPUs.
#pragma once

namespace lanewise::support {

struct Architecture {
  const char* name;
  int shared_kib;      ///< The most that a block can ask for, from NVIDIA's programming guide.
  int largest_double;  ///< The largest n of the "shared" backend.
  int largest_float;
};

inline constexpr Architecture kArchitectures[] = {{"T4", 64, 80, 120},
                                                  {"L40 and RTX 4090", 99, 104, 152},
                                                  {"A100", 163, 136, 192},
                                                  {"H100 and B200", 227, 168, 192}};

}  // namespace lanewise::support
