/* Solves LANES systems side by side, one in each lane of a vector. */

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FOR_LANES(lane) _Pragma("omp simd") for (int lane = 0; lane < LANES; ++lane)

/* The augmented matrices. Each entry is LANES real parts, followed by LANES imaginary parts if complex. */
typedef struct {
  real *entries;
  bool is_complex;
  int n, width;
} systems;

INLINE real *entry(systems s, int row, int column) {
  return s.entries + (ptrdiff_t)(row * s.width + column) * (1 + s.is_complex) * LANES;
}

INLINE cplx get(systems s, const real *place, int lane) {
  return c_make(place[lane], s.is_complex ? place[LANES + lane] : 0);
}

INLINE void put(systems s, real *place, int lane, cplx z) {
  place[lane] = z.re;
  if (s.is_complex) {
    place[LANES + lane] = z.im;
  }
}

/* Spare lanes repeat the last point. */
INLINE void load_columns(systems s, const matrix_batch *m, int64_t first, int points, int from, int columns) {
  const real *source[LANES];
  for (int lane = 0; lane < LANES; ++lane) {
    source[lane] = m->data + (first + int_min(lane, points - 1)) * m->point_stride;
  }
  const real sign = m->conjugate ? -1 : 1;
  for (int row = 0; row < s.n; ++row) {
    _Pragma("GCC unroll 1") for (int column = 0; column < columns; ++column) {
      const int64_t offset = entry_offset(m, row, column);
      FOR_LANES(lane) {
        const cplx z = number_at(s.is_complex, source[lane] + offset);
        put(s, entry(s, row, from + column), lane, c_make(z.re, sign * z.im));
      }
    }
  }
}

INLINE void raise_pivot(systems s, int k) {
  real best[LANES], pivot[LANES];
  FOR_LANES(lane) {
    best[lane] = pivot_merit(s.is_complex, get(s, entry(s, k, k), lane));
    pivot[lane] = (real)k;
  }
  for (int row = k + 1; row < s.n; ++row) {
    FOR_LANES(lane) {
      const real merit = pivot_merit(s.is_complex, get(s, entry(s, row, k), lane));
      pivot[lane] = merit > best[lane] ? (real)row : pivot[lane];
      best[lane] = real_max(merit, best[lane]);
    }
  }
  const int reals = s.width * (1 + s.is_complex) * LANES;
  real *upper = entry(s, k, 0);
  if (s.n - k <= LANES) { /* a masked exchange with each row is cheaper than one for each lane */
    for (int row = k + 1; row < s.n; ++row) {
      real *lower = entry(s, row, 0);
      _Pragma("GCC unroll 1") for (int j = 0; j < reals; j += LANES) {
        FOR_LANES(lane) {
          const real above = upper[j + lane], below = lower[j + lane];
          upper[j + lane] = pivot[lane] == (real)row ? below : above;
          lower[j + lane] = pivot[lane] == (real)row ? above : below;
        }
      }
    }
    return;
  }
  _Pragma("GCC unroll 1") for (int lane = 0; lane < LANES; ++lane) {
    real *lower = entry(s, (int)pivot[lane], 0);
    for (int j = lane; j < reals && lower != upper; j += LANES) {
      const real above = upper[j];
      upper[j] = lower[j];
      lower[j] = above;
    }
  }
}

INLINE void clear_column(systems s, int k) {
  for (int row = k + 1; row < s.n; ++row) {
    real factor[2 * LANES];
    FOR_LANES(lane) {
      put(s, factor, lane,
          number_quotient(s.is_complex, get(s, entry(s, row, k), lane), get(s, entry(s, k, k), lane)));
      put(s, entry(s, row, k), lane, get(s, factor, lane));
    }
    for (int column = k + 1; column < s.width; ++column) {
      real *own = entry(s, row, column);
      FOR_LANES(lane) {
        put(s, own, lane,
            less_product(s.is_complex, get(s, own, lane), get(s, factor, lane),
                         get(s, entry(s, k, column), lane)));
      }
    }
  }
}

INLINE void flag_noise(systems s, int k, real singular[LANES]) {
  real subtracted[LANES] = {0};
  for (int j = 0; j < k; ++j) {
    FOR_LANES(lane) {
      subtracted[lane] += number_size(s.is_complex, get(s, entry(s, k, j), lane)) *
                          number_size(s.is_complex, get(s, entry(s, j, k), lane));
    }
  }
  FOR_LANES(lane) {
    const real size = number_size(s.is_complex, get(s, entry(s, k, k), lane));
    singular[lane] = pivot_is_noise(size, subtracted[lane]) ? 1 : singular[lane];
  }
}

INLINE void substitute_back(systems s, int column, const real singular[LANES]) {
  for (int k = s.n - 1; k >= 0; --k) {
    real *x = entry(s, k, column);
    FOR_LANES(lane) {
      const cplx z = number_quotient(s.is_complex, get(s, x, lane), get(s, entry(s, k, k), lane));
      put(s, x, lane, c_make(singular[lane] > 0 ? NAN : z.re, singular[lane] > 0 ? NAN : z.im));
    }
    for (int row = 0; row < k; ++row) {
      real *own = entry(s, row, column);
      FOR_LANES(lane) {
        put(s, own, lane,
            less_product(s.is_complex, get(s, own, lane), get(s, entry(s, row, k), lane), get(s, x, lane)));
      }
    }
  }
}

INLINE void solve_points(const eliminate_args *a, systems s, int64_t begin, int64_t end, double *sums) {
  const matrix_batch out = a->out;
  for (int64_t first = begin * LANES; first < end * LANES; first += LANES) {
    const int points = a->count - first < LANES ? (int)(a->count - first) : LANES;
    load_columns(s, &a->a, first, points, 0, s.n);
    load_columns(s, &a->b, first, points, s.n, s.width - s.n);
    real singular[LANES] = {0};
    for (int k = 0; k < s.n; ++k) {
      raise_pivot(s, k);
      flag_noise(s, k, singular);
      clear_column(s, k);
    }
    for (int column = s.n; column < s.width; ++column) {
      substitute_back(s, column, singular);
      _Pragma("GCC unroll 1") for (int lane = 0; lane < points; ++lane) {
        real *x = out.data + (first + lane) * out.point_stride + (column - s.n) * out.column_stride;
        for (int row = 0; row < s.n; ++row) {
          put_number(s.is_complex, x + row * out.row_stride, get(s, entry(s, row, column), lane));
        }
      }
    }
    for (int lane = 0; lane < points; ++lane) {
      sums[0] += singular[lane];
    }
  }
}

WORK(eliminate) {
  const eliminate_args *a = args;
  _Alignas(64) real entries[MOST_UNKNOWNS * 2 * MOST_UNKNOWNS * 2 * LANES];
  const int n = a->a.rows, width = n + a->b.columns;
  if (a->is_complex) {
    solve_points(a, (systems){entries, true, n, width}, begin, end, sums);
  } else if (n == 3 && width == 4) {
    solve_points(a, (systems){entries, false, 3, 4}, begin, end, sums);
  } else {
    solve_points(a, (systems){entries, false, n, width}, begin, end, sums);
  }
}

LAUNCHER(eliminate) {
  const eliminate_args *a = args;
  double singular = 0;
  whorl_cpu_run(eliminate_work, a, (a->count + LANES - 1) / LANES, a->count * a->a.rows * a->a.rows, 1,
                &singular);
  *a->singular += (unsigned long long)singular;
}
