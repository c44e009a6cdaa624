/* Products of small matrices and vectors. */
#ifndef WHORL_KERNELS_PRODUCTS_H
#define WHORL_KERNELS_PRODUCTS_H

#include "kernel.h"
#include "matrices.h"

/* The result overlaps no input, and for matrix_product its rows are no less compact than its columns. */
typedef struct {
  int64_t count;
  bool is_complex;
  matrix_batch a, b, out;
} matrix_product_args, cross_product_args, vector_norm_args;

/* The four real sums of a complex one stay apart, so that conjugates cost nothing until the end. */
typedef struct {
  real re_re, im_im, re_im, im_re;
} product_sum;

INLINE void add_product(bool is_complex, product_sum *sum, cplx a, cplx b) {
  sum->re_re += a.re * b.re;
  if (is_complex) {
    sum->im_im += a.im * b.im;
    sum->re_im += a.re * b.im;
    sum->im_re += a.im * b.re;
  }
}

INLINE cplx product_value(bool is_complex, const matrix_product_args *p, product_sum sum) {
  const real a = p->a.conjugate ? -1 : 1, b = p->b.conjugate ? -1 : 1;
  return is_complex ? c_make(sum.re_re - a * b * sum.im_im, b * sum.re_im + a * sum.im_re)
                    : c_make(sum.re_re, 0);
}
CUSTOM_KERNEL(matrix_product)

INLINE void cross_at(bool is_complex, const cross_product_args *p, int64_t point) {
  cplx a[3], b[3];
  FOR_AXES(c) {
    a[c] = number_at(is_complex, p->a.data + point * p->a.point_stride + c * p->a.row_stride);
    b[c] = number_at(is_complex, p->b.data + point * p->b.point_stride + c * p->b.row_stride);
  }
  FOR_AXES(c) {
    product_sum sum = {0, 0, 0, 0};
    add_product(is_complex, &sum, a[next_axis(c)], b[previous_axis(c)]);
    add_product(is_complex, &sum, c_scale(-1, a[previous_axis(c)]), b[next_axis(c)]);
    put_number(is_complex, p->out.data + point * p->out.point_stride + c * p->out.row_stride,
               product_value(is_complex, p, sum));
  }
}

INLINE void cross_product(const cross_product_args *p, int64_t point) {
  if (p->is_complex) {
    cross_at(true, p, point);
  } else {
    cross_at(false, p, point);
  }
}
ITEM_KERNEL(cross_product)

INLINE double sum_of_squares(const real *x, int count, int64_t stride) {
  double sum = 0;
  for (int i = 0; i < count; ++i) {
    sum += (double)x[i * stride] * x[i * stride];
  }
  return sum;
}

/* In double precision, where the square of any float is in range. */
INLINE void vector_norm(const vector_norm_args *p, int64_t point) {
  const real *x = p->a.data + point * p->a.point_stride;
  const int64_t stride = p->a.row_stride;
  double sum = p->a.rows == 3 ? sum_of_squares(x, 3, stride) : sum_of_squares(x, p->a.rows, stride);
  sum += p->is_complex ? sum_of_squares(x + 1, p->a.rows, stride) : 0;
  p->out.data[point * p->out.point_stride] = (real)sqrt(sum);
}
ITEM_KERNEL(vector_norm)

#endif
