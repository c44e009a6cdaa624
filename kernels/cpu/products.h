/* Matrix products, one point at a time: as sums of vectors along the result's rows where those are long
 * enough, else as scalar sums. */
#include <string.h>

typedef real vector __attribute__((vector_size(LANES * sizeof(real))));
typedef real quad __attribute__((vector_size(sizeof(product_sum)))); /* a product_sum in one register */

enum { MOST_PACKED = 32, ROW_VECTORS = 2 * MOST_PACKED / LANES, ROWS_AT_ONCE = 4 };

/* The sizes and strides of a product. Those given as constants are unrolled. */
typedef struct {
  bool is_complex;
  int rows, depth, columns;
  int64_t a_row, a_column, b_row, b_column, out_row, out_column;
} product_shape;

INLINE product_shape shape_of(bool is_complex, const matrix_product_args *p) {
  return (product_shape){is_complex,        p->a.rows,           p->a.columns,    p->b.columns,
                         p->a.row_stride,   p->a.column_stride,  p->b.row_stride, p->b.column_stride,
                         p->out.row_stride, p->out.column_stride};
}

/* add_product() on a quad. For floats, both copies of a are one load of a double. */
INLINE void add_complex_product(quad *sum, const real *a, cplx b) {
#ifdef WHORL_REAL_IS_DOUBLE
  const quad twice = {a[0], a[1], a[0], a[1]};
#else
  typedef double halves __attribute__((vector_size(sizeof(quad))));
  double both = 0;
  memcpy(&both, a, sizeof both);
  const quad twice = (quad)(halves){both, both};
#endif
  *sum += twice * (quad){b.re, b.im, b.im, b.re};
}

/* `rows` results at once, whose sums do not wait for each other. Spare ones repeat the last. */
INLINE void multiply_scalars(const matrix_product_args *p, product_shape s, int rows, const real *a,
                             const real *b, real *out) {
  for (int column = 0; column < s.columns; ++column) {
    for (int first = 0; first < s.rows; first += rows) {
      product_sum totals[ROWS_AT_ONCE] = {{0}};
      quad quads[ROWS_AT_ONCE] = {{0}};
      for (int k = 0; k < s.depth; ++k) {
        const cplx y = number_at(s.is_complex, b + k * s.b_row + column * s.b_column);
        UNROLL for (int r = 0; r < rows; ++r) {
          const real *x = a + int_min(first + r, s.rows - 1) * s.a_row + k * s.a_column;
          if (s.is_complex) {
            add_complex_product(&quads[r], x, y);
          } else {
            add_product(false, &totals[r], number_at(false, x), y);
          }
        }
      }
      UNROLL for (int r = 0; r < rows; ++r) {
        const product_sum total =
            s.is_complex ? (product_sum){quads[r][0], quads[r][1], quads[r][2], quads[r][3]} : totals[r];
        put_number(s.is_complex, out + int_min(first + r, s.rows - 1) * s.out_row + column * s.out_column,
                   product_value(s.is_complex, p, total));
      }
    }
  }
}

/* From 1 to `most` numbers, as two pieces that may overlap. A copy of unknown size starts too slowly. Pass
 * `most` as a constant. */
INLINE void copy_few(real *to, const real *from, int count, int most) {
  UNROLL for (int bits = 0; bits < 6; ++bits) {
    const int piece = 1 << bits;
    if (piece <= most && count >> bits == 1) {
      memcpy(to, from, piece * sizeof(real));
      memcpy(to + count - piece, from + count - piece, piece * sizeof(real));
    }
  }
}

/* Row k of b in whole vectors. A complex row is followed by i times itself, so that a complex product
 * is a real one of twice the depth. */
INLINE void pack_rows(const matrix_product_args *p, product_shape s, const real *b, vector *packed) {
  const int width = 1 + s.is_complex, vectors = (s.columns * width + LANES - 1) / LANES;
  const real a_sign = p->a.conjugate ? -1 : 1, b_sign = p->b.conjugate ? -1 : 1;
  for (int k = 0; k < s.depth; ++k, b += s.b_row) {
    real *row = (real *)(packed + (ptrdiff_t)k * width * vectors), *turned = row + (ptrdiff_t)vectors * LANES;
    if (!s.is_complex && s.b_column == 1) {
      copy_few(row, b, s.columns, MOST_PACKED);
      continue;
    }
    INDEPENDENT for (ptrdiff_t column = 0; column < s.columns; ++column) {
      const cplx z = number_at(s.is_complex, b + column * s.b_column);
      put_number(s.is_complex, row + column * width, c_make(z.re, b_sign * z.im));
      if (s.is_complex) {
        put_number(true, turned + column * width, c_make(-a_sign * b_sign * z.im, a_sign * z.re));
      }
    }
  }
}

/* ROWS_AT_ONCE rows of the result from `first`, and `wide` vectors of them from `start`. */
INLINE void multiply_block(product_shape s, const real *a, const vector *packed, real *out, int first,
                           int start, int wide) {
  const int width = 1 + s.is_complex, vectors = (s.columns * width + LANES - 1) / LANES;
  vector totals[ROWS_AT_ONCE][2] = {{{0}}};
  _Pragma("GCC unroll 4") for (int k = 0; k < s.depth; ++k) {
    UNROLL for (int part = 0; part < width; ++part) {
      UNROLL for (int r = 0; r < ROWS_AT_ONCE; ++r) {
        const real x = a[int_min(first + r, s.rows - 1) * s.a_row + k * s.a_column + part];
        UNROLL for (int v = 0; v < wide; ++v) {
          totals[r][v] += x * packed[(k * width + part) * vectors + start + v];
        }
      }
    }
  }
  UNROLL for (int r = 0; r < ROWS_AT_ONCE; ++r) {
    UNROLL for (int v = 0; v < wide; ++v) {
      real *to = out + int_min(first + r, s.rows - 1) * s.out_row + (ptrdiff_t)(start + v) * LANES;
      const vector total = totals[r][v];
      const int left = s.columns * width - (start + v) * LANES;
      if (left >= LANES) {
        memcpy(to, &total, sizeof total);
      } else {
        copy_few(to, (const real *)&total, left, LANES - 1);
      }
    }
  }
}

INLINE void multiply_vectors(product_shape s, const real *a, const vector *packed, real *out) {
  const int vectors = (s.columns * (1 + s.is_complex) + LANES - 1) / LANES;
  _Pragma("GCC unroll 1") for (int first = 0; first < s.rows; first += ROWS_AT_ONCE) {
    _Pragma("GCC unroll 1") for (int start = 0; start + 1 < vectors; start += 2) {
      multiply_block(s, a, packed, out, first, start, 2);
    }
    if (vectors % 2) {
      multiply_block(s, a, packed, out, first, vectors - 1, 1);
    }
  }
}

INLINE bool suits_vectors(product_shape s) {
  return s.columns >= 4 && s.columns <= MOST_PACKED && s.depth <= MOST_PACKED &&
         s.out_column == 1 + s.is_complex;
}

/* The full form of a symmetric matrix, written to `full` in rows; any other matrix as it is. */
INLINE const real *unfolded(bool is_complex, const matrix_batch *m, int64_t point, real full[18]) {
  const real *stored = m->data + point * m->point_stride;
  if (!m->symmetric) {
    return stored;
  }
  UNROLL for (ptrdiff_t i = 0; i < 9; ++i) {
    put_number(is_complex, full + i * (1 + is_complex),
               number_at(is_complex, stored + entry_offset(m, i / 3, i % 3)));
  }
  return full;
}

INLINE void scalar_points(const matrix_product_args *p, product_shape s, int rows, int64_t begin, int64_t end) {
  for (int64_t point = begin; point < end; ++point) {
    multiply_scalars(p, s, rows, p->a.data + point * p->a.point_stride, p->b.data + point * p->b.point_stride,
                     p->out.data + point * p->out.point_stride);
  }
}

INLINE void points_of_depth_3(const matrix_product_args *p, product_shape s, int64_t begin, int64_t end) {
  const int64_t width = 1 + s.is_complex;
  s.depth = 3;
  s.a_row = p->a.symmetric ? 3 * width : s.a_row;
  s.a_column = p->a.symmetric ? width : s.a_column;
  s.b_row = p->b.symmetric ? 3 * width : s.b_row;
  s.b_column = p->b.symmetric ? width : s.b_column;
  for (int64_t point = begin; point < end; ++point) {
    real a[18], b[18];
    multiply_scalars(p, s, 3, unfolded(s.is_complex, &p->a, point, a), unfolded(s.is_complex, &p->b, point, b),
                     p->out.data + point * p->out.point_stride);
  }
}

INLINE void vector_points(const matrix_product_args *p, product_shape s, vector *packed, int64_t begin,
                          int64_t end) {
  for (int64_t point = begin; point < end; ++point) {
    if (point == begin || p->b.point_stride != 0) {
      pack_rows(p, s, p->b.data + point * p->b.point_stride, packed);
    }
    multiply_vectors(s, p->a.data + point * p->a.point_stride, packed,
                     p->out.data + point * p->out.point_stride);
  }
}

/* Contiguous n x n matrices in rows, times `columns` columns. */
INLINE product_shape square_shape(bool is_complex, int n, int columns) {
  const int64_t w = 1 + is_complex;
  return (product_shape){is_complex, n, n, columns, n * w, w, columns * w, w, columns * w, w};
}

INLINE bool is_square(product_shape s, int n, int columns) {
  const product_shape t = square_shape(s.is_complex, n, columns);
  return s.rows == n && s.depth == n && s.columns == columns && s.a_row == t.a_row &&
         s.a_column == t.a_column && s.b_row == t.b_row && s.out_row == t.out_row &&
         (columns == 1 || (s.b_column == t.b_column && s.out_column == t.out_column));
}

/* The vectors at some points as the rows of one matrix. */
static matrix_batch stacked(matrix_batch m, int64_t first, int points) {
  return (matrix_batch){
      m.data + first * m.point_stride, points, m.rows, 0, m.point_stride, m.row_stride, m.conjugate, false};
}

INLINE void multiply_points(bool is_complex, const matrix_product_args *p, int64_t begin, int64_t end) {
  product_shape s = shape_of(is_complex, p);
  const bool folded = p->a.symmetric || p->b.symmetric;
  if (suits_vectors(s) && !folded) {
    vector packed[2 * MOST_PACKED * ROW_VECTORS];
    const size_t vectors = (s.columns * (1 + is_complex) + LANES - 1) / LANES;
    memset(packed, 0, s.depth * vectors * (1 + is_complex) * sizeof(vector));
    if (is_square(s, 4, 4)) {
      vector_points(p, square_shape(is_complex, 4, 4), packed, begin, end);
    } else if (is_square(s, 8, 8)) {
      vector_points(p, square_shape(is_complex, 8, 8), packed, begin, end);
    } else if (is_square(s, 16, 16)) {
      vector_points(p, square_shape(is_complex, 16, 16), packed, begin, end);
    } else {
      vector_points(p, s, packed, begin, end);
    }
  } else if (is_square(s, 3, 1) && !folded) {
    scalar_points(p, square_shape(is_complex, 3, 1), 3, begin, end);
  } else if (is_square(s, 3, 3) && !folded) {
    scalar_points(p, square_shape(is_complex, 3, 3), 3, begin, end);
  } else if (is_square(s, 4, 1)) {
    scalar_points(p, square_shape(is_complex, 4, 1), 4, begin, end);
  } else if (s.depth == 3 && s.rows == 1 && s.columns == 1) {
    s.depth = 3;
    s.rows = s.columns = 1;
    scalar_points(p, s, 1, begin, end);
  } else if (s.depth == 3) {
    points_of_depth_3(p, s, begin, end);
  } else if (s.rows == 1) {
    scalar_points(p, s, 1, begin, end);
  } else {
    scalar_points(p, s, ROWS_AT_ONCE, begin, end);
  }
}

static void multiply_range(const matrix_product_args *args, int64_t begin, int64_t end) {
  const matrix_product_args p = *args;
  if (p.is_complex) {
    multiply_points(true, &p, begin, end);
  } else {
    multiply_points(false, &p, begin, end);
  }
}

WORK(matrix_product) {
  const matrix_product_args *p = args;
  if (p->a.point_stride != 0 || p->b.columns > 1 || p->a.rows < 4) {
    multiply_range(p, begin, end);
    return;
  }
  for (int64_t first = begin; first < end; first += 1024) { /* one matrix for many vectors: a single product */
    const int points = end - first < 1024 ? (int)(end - first) : 1024;
    multiply_range(&(matrix_product_args){1, p->is_complex, stacked(p->b, first, points), transposed(p->a),
                                          stacked(p->out, first, points)},
                   0, 1);
  }
}

LAUNCHER(matrix_product) {
  const matrix_product_args *p = args;
  whorl_cpu_run(matrix_product_work, p, p->count, p->count * p->a.rows * p->a.columns / 4, 0, NULL);
}
