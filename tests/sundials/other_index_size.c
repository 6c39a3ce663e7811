/* Stands in for a SUNDIALS of the right version and the other index size, by replacing the one function from
 * which the adapter learns that size. */
#define SUNDlsMat_denseGETRF the_declared_one
#include <lanewise/sundials.h>
#undef SUNDlsMat_denseGETRF

#include <stdio.h>

#if LANEWISE_SUNDIALS_INDEX_BITS == 64
typedef int32_t other_index;
#else
typedef int64_t other_index;
#endif

other_index SUNDlsMat_denseGETRF(double** columns, other_index m, other_index n, other_index* pivots) {
  (void)columns, (void)m, (void)n;
  pivots[0] = 0;
  return 0;
}

int main(void) {
  if (N_VNew_Lanewise(2, 3, NULL, NULL) == NULL) puts(lanewise_last_error());
  return 0;
}
