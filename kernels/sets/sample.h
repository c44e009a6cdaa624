/* What is known at the points of lines: their positions, the swirling strength, and the caller's arrays. */
#ifndef WHORL_KERNELS_SAMPLE_H
#define WHORL_KERNELS_SAMPLE_H

#include "geometry.h"
#include "kernel.h"
#include "typed.h"

/* The cell round a point, which is first moved inside any open ends. */
INLINE lattice_cell cell_within(const whorl_lattice *lattice, const double point[3]) {
  lattice_cell cell = cell_at(lattice, point);
  FOR_AXES(axis) {
    cell.fraction[axis] = cell.fraction[axis] < 0 ? 0 : cell.fraction[axis] > 1 ? 1 : cell.fraction[axis];
  }
  return cell;
}

typedef struct {
  int64_t count;
  whorl_lattice lattice;
  whorl_layout layout;
  const double *points;
  int point_axis[3]; /* where in a point each of the lattice's axes is */
  typed_array array;
  size_t tuple_bytes;
  void *values;
} sample_array_args;

INLINE void sample_array(const sample_array_args *a, int64_t item) {
  double point[3], weight[8];
  FOR_AXES(axis) {
    point[axis] = a->points[3 * item + a->point_axis[axis]];
  }
  const lattice_cell cell = cell_within(&a->lattice, point);
  int64_t tuple[8];
  int nearest = 0;
  UNROLL for (int corner = 0; corner < 8; ++corner) {
    int at[3];
    FOR_AXES(axis) {
      const int moved = cell.low.at[axis] + (corner >> axis & 1);
      at[axis] = moved < a->lattice.n[axis] ? moved : 0;
    }
    tuple[corner] = layout_index(&a->layout, at);
    weight[corner] = corner_weight(&cell, corner);
    nearest = weight[corner] > weight[nearest] ? corner : nearest;
  }
  if (a->array.type != TYPE_FLOAT32 && a->array.type != TYPE_FLOAT64) {
    for (size_t byte = 0; byte < a->tuple_bytes; ++byte) {
      ((char *)a->values)[item * a->tuple_bytes + byte] =
          ((const char *)a->array.data)[tuple[nearest] * a->tuple_bytes + byte];
    }
    return;
  }
  for (int c = 0; c < a->array.components; ++c) {
    double sum = 0, total = 0;
    UNROLL for (int corner = 0; corner < 8; ++corner) {
      const double value = typed_load(a->array, tuple[corner], c), share = weight[corner] + 1e-12;
      sum += is_finite(value) ? share * value : 0;
      total += is_finite(value) ? share : 0;
    }
    if (a->array.type == TYPE_FLOAT32) {
      ((float *)a->values)[item * a->array.components + c] = (float)(sum / total);
    } else {
      ((double *)a->values)[item * a->array.components + c] = sum / total;
    }
  }
}
ITEM_KERNEL(sample_array)

/* The imaginary part of the complex eigenvalues of a matrix; 0 if all are real. */
INLINE double swirling_strength(double m[3][3]) {
  const double mean = (m[0][0] + m[1][1] + m[2][2]) / 3;
  double size = 0;
  FOR_AXES(r) {
    m[r][r] -= mean;
    FOR_AXES(c) {
      size += fabs(m[r][c]);
    }
  }
  if (!(size > 0) || !is_finite(size)) {
    return 0;
  }
  FOR_AXES(r) {
    FOR_AXES(c) {
      m[r][c] /= size;
    }
  }
  /* The eigenvalues solve x^3 + 3 p x - 2 q = 0. */
  double p = 0, minors[3];
  FOR_AXES(r) {
    FOR_AXES(c) {
      p -= m[r][c] * m[c][r] / 6;
    }
  }
  cross3(m[1], m[2], minors);
  const double q = dot3(m[0], minors) / 2, discriminant = q * q + p * p * p;
  if (discriminant <= 0) {
    return 0;
  }
  const double root = cbrt(fabs(q) + sqrt(discriminant));
  return size * 0.8660254037844386 * fabs(root + p / root);
}

typedef struct {
  int64_t count;
  whorl_lattice lattice;
  whorl_geometry geometry;
  const real *velocity; /* may be NULL, with `swirl` */
  const double *points;
  double *positions, *swirl;
} locate_points_args;

/* The change of velocity and of position across one cell's width, centred on the point. */
INLINE void central_difference(const locate_points_args *a, const double point[3], int axis, double du[3],
                               double dx[3]) {
  FOR_AXES(c) {
    du[c] = dx[c] = 0;
  }
  for (int side = -1; side <= 1; side += 2) {
    double moved[3], position[3];
    FOR_AXES(other) {
      const double last = a->lattice.n[other] - 1;
      moved[other] = point[other];
      if (other == axis) {
        moved[other] = (a->lattice.wraps[other] ? fmin(point[other], last + 0.5)
                                                : fmax(0.5, fmin(point[other], last - 0.5))) +
                       0.5 * side;
      }
    }
    const lattice_cell cell = cell_within(&a->lattice, moved);
    UNROLL for (int corner = 0; corner < 8; ++corner) {
      const double weight = side * corner_weight(&cell, corner);
      FOR_AXES(c) {
        du[c] += weight * a->velocity[c * a->lattice.count + corner_index(cell.low, corner)];
      }
    }
    position_at(&a->lattice, &a->geometry, moved, position);
    FOR_AXES(c) {
      dx[c] += side * position[c];
    }
  }
}

INLINE void locate_points(const locate_points_args *a, int64_t item) {
  const double *point = a->points + 3 * item;
  position_at(&a->lattice, &a->geometry, point, a->positions + 3 * item);
  if (!a->velocity) {
    return;
  }
  double du[3][3], dx[3][3], dual[3][3], gradient[3][3];
  for (int axis = 0; axis < 3; ++axis) {
    if (a->lattice.n[axis] > 1) {
      central_difference(a, point, axis, du[axis], dx[axis]);
    } else {
      FOR_AXES(c) {
        du[axis][c] = 0;
        dx[axis][c] = a->geometry.axes[2][c];
      }
    }
  }
  FOR_AXES(axis) {
    cross3(dx[next_axis(axis)], dx[previous_axis(axis)], dual[axis]);
  }
  const double volume = dot3(dx[0], dual[0]);
  FOR_AXES(r) {
    FOR_AXES(c) {
      gradient[r][c] = (du[0][r] * dual[0][c] + du[1][r] * dual[1][c] + du[2][r] * dual[2][c]) / volume;
    }
  }
  a->swirl[item] = swirling_strength(gradient);
}
ITEM_KERNEL(locate_points)

#endif
