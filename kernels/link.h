/* The transport exp(-2 pi i t) along an edge, as two fixed-point halves of a word as wide as `real`.
 * A smoother then needs no sine and no mask: a missing edge is 0. */
#ifndef WHORL_KERNELS_LINK_H
#define WHORL_KERNELS_LINK_H

#include "prelude.h"

#ifdef WHORL_REAL_IS_DOUBLE
typedef uint64_t link_word;
typedef int32_t link_half;
#define LINK_ONE 2147483647.0
#else
typedef uint32_t link_word;
typedef int16_t link_half;
#define LINK_ONE 32767.0F
#endif
enum { LINK_BITS = 8 * sizeof(link_half) };

INLINE link_word link_pack(real turns) {
  const cplx z = c_turn(-turns);
  const link_word low = (link_word)(int32_t)real_round(LINK_ONE * real_max(z.re, -1));
  const link_word high = (link_word)(int32_t)real_round(LINK_ONE * real_max(real_min(z.im, 1), -1));
  return (low << LINK_BITS >> LINK_BITS) | high << LINK_BITS;
}

/* The transport times LINK_ONE. It takes psi at an edge's upper node to the lower one. */
INLINE cplx link_unpack(link_word word) {
#ifdef WHORL_REAL_IS_DOUBLE
  return c_make((real)(int32_t)word, (real)(int32_t)(word >> LINK_BITS));
#else /* shifts of whole words keep one vector width throughout */
  return c_make((real)((int32_t)(word << LINK_BITS) >> LINK_BITS), (real)((int32_t)word >> LINK_BITS));
#endif
}

#endif
