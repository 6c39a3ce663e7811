#include "boundary.hpp"

#include <lanewise/sundials.hpp>

#include <sundials/sundials_dense.h>
#include <sundials/sundials_version.h>

#include <array>
#include <cstdint>

namespace lanewise::sundials {
namespace {

/// No function gives the width of the library's indices, but the LU of a 1 x 1 matrix writes one of them.
int library_index_bits() {
  using WithRoomForEither = int (*)(double**, std::int64_t, std::int64_t, std::int32_t*);
  const auto factor = reinterpret_cast<WithRoomForEither>(reinterpret_cast<void (*)()>(SUNDlsMat_denseGETRF));
  std::array<double, 2> one{1};
  double* column = one.data();
  alignas(std::int64_t) std::array<std::int32_t, 2> pivot{-1, -1};
  factor(&column, 1, 1, pivot.data());
  return pivot[1] == -1 ? 32 : 64;
}

void require_matching_library() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  std::array<char, 128> label{};
  SUNDIALSGetVersionNumber(&major, &minor, &patch, label.data(), label.size());
  if (major != SUNDIALS_VERSION_MAJOR || minor != SUNDIALS_VERSION_MINOR) {
    refuse("Lanewise was built against SUNDIALS " SUNDIALS_VERSION ", but the program runs with ", major, ".",
           minor, ".", patch);
  }
  if (const int bits = library_index_bits(); bits != LANEWISE_SUNDIALS_INDEX_BITS) {
    refuse("Lanewise was built against a SUNDIALS with ", LANEWISE_SUNDIALS_INDEX_BITS,
           "-bit indices, but the program runs with another index size: ", bits, "-bit indices");
  }
}

}  // namespace

void require_context(SUNContext context) {
  require_matching_library();
  not_null("context", context);
}

Owned<SUNContext> make_context() {
  require_matching_library();
#if SUNDIALS_VERSION_MAJOR >= 7
  const SUNComm no_ranks = SUN_COMM_NULL;
#else
  void* const no_ranks = nullptr;
#endif
  SUNContext context = nullptr;
  if (SUNContext_Create(no_ranks, &context) != 0) throw Error("SUNContext_Create failed");
  return Owned<SUNContext>(context);
}

}  // namespace lanewise::sundials
