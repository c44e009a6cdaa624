/* Complex division. */
#ifndef WHORL_KERNELS_QUOTIENT_H
#define WHORL_KERNELS_QUOTIENT_H

#include "prelude.h"

/* Within a factor of sqrt 2 of |z|, with no square to overflow. */
INLINE real c_size(cplx z) { return real_abs(z.re) + real_abs(z.im); }

/* Smith's method, without branches. Each part of a / 0 is that part over 0. */
INLINE cplx c_div(cplx a, cplx b) {
  const bool wide = real_abs(b.re) >= real_abs(b.im);
  const real large = wide ? b.re : b.im, small = wide ? b.im : b.re;
  const real ratio = small / (large == 0 ? 1 : large), below = large + small * ratio;
  return c_make((wide ? a.re + a.im * ratio : a.re * ratio + a.im) / below,
                (wide ? a.im - a.re * ratio : a.im * ratio - a.re) / below);
}

#endif
