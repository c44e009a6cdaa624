#include <whorl/algebra.h>

#include <inttypes.h>

#include "arrays/views.h"
#include "sets/elimination.h"
#include "sets/products.h"

_Static_assert((int)WHORL_MAX_SOLVE_SIZE == (int)MOST_UNKNOWNS, "the interface states the kernels' limit");

typedef enum { PRODUCT, SOLVE, DOT, CROSS, NORM } task_kind;

/* What one point holds; the first three are its number of axes. */
typedef enum { SCALAR, VECTOR, MATRIX, SYMMETRIC } item_kind;

typedef struct {
  task_kind kind;
  unsigned flags;
  const whorl_tensor *tensor[NEST_ARRAYS]; /* for a norm, b is a */
  item_kind item[NEST_ARRAYS];
} task;

static int axes_of(item_kind item) { return item == SYMMETRIC ? 1 : (int)item; }
static int batch_axis(item_kind item) { return PARTS - 1 - axes_of(item); }

/* One of the task's arrays, as the kernels are to read it. */
static matrix_batch matrices_of(const task *job, int array, const whorl_view *view) {
  const item_kind item = job->item[array];
  const int first = batch_axis(item) + 1;
  matrix_batch m = {view->data, 1, 1, view->stride[first - 1], 0, 0, false, item == SYMMETRIC};
  if (item == SYMMETRIC) {
    m.rows = m.columns = 3;
    m.column_stride = view->stride[first];
  } else if (item != SCALAR) {
    m.rows = (int)view->shape[first];
    m.row_stride = view->stride[first];
    m.columns = item == MATRIX ? (int)view->shape[first + 1] : 1;
    m.column_stride = item == MATRIX ? view->stride[first + 1] : 0;
  }
  m.conjugate = array == ARRAY_A && (job->flags & WHORL_CONJUGATE_A);
  return array == ARRAY_A && (job->kind == DOT || (job->flags & WHORL_TRANSPOSE_A)) ? transposed(m) : m;
}

static bool check_items(whorl_context *context, const whorl_tensor *tensor, item_kind item, const char *name) {
  static const char *const shapes[] = {"(count)", "(count, length)", "(count, rows, columns)", "(count, 6)"};
  const int axes = axes_of(item);
  bool fits = tensor->rank == axes || tensor->rank == axes + 1;
  for (int axis = tensor->rank - axes; fits && axis < tensor->rank; ++axis) {
    fits = item == SYMMETRIC ? tensor->shape[axis] == 6
                             : tensor->shape[axis] >= 1 && tensor->shape[axis] <= 1 << 20U;
  }
  if (!fits) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The %s array has the shape %s. Give it the shape %s, with matrices and vectors of 1 to 2^20 "
               "entries a side.",
               name, whorl_describe_shape(tensor->rank, tensor->shape).text, shapes[item]);
  }
  return fits;
}

static void check_sizes(whorl_context *context, task_kind kind, const matrix_batch m[NEST_ARRAYS]) {
  const matrix_batch *a = &m[ARRAY_A], *b = &m[ARRAY_B], *out = &m[ARRAY_OUT];
  const int rows = kind == NORM ? 1 : a->rows;
  if (kind == DOT && a->columns != b->rows) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "A has %d entries and B has %d. A dot product needs equal lengths.", a->columns, b->rows);
  } else if (kind == CROSS && (a->rows != 3 || b->rows != 3)) {
    whorl_fail(context, WHORL_INVALID_INPUT, "A has %d entries and B has %d. A cross product needs 3 in each.",
               a->rows, b->rows);
  } else if (kind == SOLVE &&
             (a->rows != a->columns || a->rows > MOST_UNKNOWNS || b->columns > MOST_UNKNOWNS)) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "A is %d x %d and B is %d x %d. A solve needs a square A, and no side above %d.", a->rows,
               a->columns, b->rows, b->columns, MOST_UNKNOWNS);
  } else if (kind <= SOLVE && a->columns != b->rows) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "A is %d x %d, after any transposition, and B is %d x %d. Give B as many rows as A has columns.",
               a->rows, a->columns, b->rows, b->columns);
  } else if (out->rows != rows || out->columns != b->columns) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The result is %d x %d at each point. Make it %d x %d.", out->rows,
               out->columns, rows, b->columns);
  }
}

/* Returns the number of points; 0 after an error. */
static int64_t check_task(whorl_context *context, const task *job) {
  static const char *const names[NEST_ARRAYS] = {"first", "second", "result"};
  const whorl_tensor *a = job->tensor[ARRAY_A], *b = job->tensor[ARRAY_B], *result = job->tensor[ARRAY_OUT];
  if (!whorl_check_tensor(context, a, names[ARRAY_A]) || !whorl_check_tensor(context, b, names[ARRAY_B]) ||
      !whorl_check_result(context, result, job->kind != NORM && (a->is_complex || b->is_complex))) {
    return 0;
  }
  matrix_batch m[NEST_ARRAYS];
  int64_t counts[NEST_ARRAYS];
  for (int array = 0; array < NEST_ARRAYS; ++array) {
    if (!check_items(context, job->tensor[array], job->item[array], names[array])) {
      return 0;
    }
    const whorl_view view = whorl_view_of(job->tensor[array]);
    m[array] = matrices_of(job, array, &view);
    counts[array] = view.shape[batch_axis(job->item[array])];
  }
  check_sizes(context, job->kind, m);
  const int64_t count = counts[ARRAY_OUT];
  for (int array = 0; array < ARRAY_OUT; ++array) {
    if (counts[array] != count && counts[array] != 1) {
      whorl_fail(context, WHORL_INVALID_INPUT,
                 "The %s array has %lld points and the result %lld. Give it as many, or 1 to share it.",
                 names[array], (long long)counts[array], (long long)count);
    }
  }
  return whorl_ok(context) ? count : 0;
}

static void solve(whorl_engine engine, const matrix_product_args *p, int64_t *singular) {
  unsigned long long *counter = whorl_allocate(engine, sizeof *counter);
  whorl_zero(engine, counter, sizeof *counter);
  run_eliminate(engine, &(eliminate_args){p->count, p->is_complex, p->a, p->b, p->out, counter});
  whorl_download(engine, singular, counter, sizeof *counter);
  whorl_release(engine, counter);
}

static void multiply(whorl_engine engine, matrix_product_args p) {
  if (p.out.columns > 1 && (p.out.rows == 1 || imaxabs(p.out.row_stride) < imaxabs(p.out.column_stride))) {
    p = (matrix_product_args){p.count, p.is_complex, transposed(p.b), transposed(p.a), transposed(p.out)};
  }
  run_matrix_product(engine, &p);
}

static whorl_status run_task(whorl_context *context, task job, int64_t *singular) {
  whorl_begin(context);
  if (singular) {
    *singular = 0;
  }
  unsigned allowed = job.kind == DOT ? WHORL_CONJUGATE_A : WHORL_ADJOINT_A | WHORL_SYMMETRIC_A;
  allowed |= job.item[ARRAY_B] == MATRIX ? WHORL_SYMMETRIC_B : 0U;
  if (job.flags & ~allowed) {
    return whorl_fail(context, WHORL_INVALID_INPUT, "The flags %u do not apply to this call. Leave them out.",
                      job.flags & ~allowed);
  }
  job.item[ARRAY_A] = job.flags & WHORL_SYMMETRIC_A ? SYMMETRIC : job.item[ARRAY_A];
  job.item[ARRAY_B] = job.flags & WHORL_SYMMETRIC_B ? SYMMETRIC : job.item[ARRAY_B];
  const int64_t count = check_task(context, &job);
  if (count == 0) {
    return whorl_end(context);
  }
  const whorl_tensor *result = job.tensor[ARRAY_OUT];
  const bool is_complex = result->is_complex || job.tensor[ARRAY_A]->is_complex;
  const whorl_engine engine = whorl_engine_for(context, result, job.tensor[ARRAY_A], job.tensor[ARRAY_B]);
  const whorl_view out = whorl_view_result(engine, result);
  const whorl_view a = whorl_view_input(engine, job.tensor[ARRAY_A], is_complex, &out, false);
  const whorl_view b = job.kind == NORM
                           ? (whorl_view){0}
                           : whorl_view_input(engine, job.tensor[ARRAY_B], is_complex, &out, false);
  const matrix_product_args args = {count, is_complex, matrices_of(&job, ARRAY_A, &a),
                                    matrices_of(&job, ARRAY_B, &b), matrices_of(&job, ARRAY_OUT, &out)};
  if (job.kind == SOLVE) {
    solve(engine, &args, singular);
  } else if (job.kind == CROSS || job.kind == NORM) {
    (job.kind == CROSS ? run_cross_product : run_vector_norm)(engine, &args);
  } else {
    multiply(engine, args);
  }
  whorl_release(engine, a.buffer);
  whorl_release(engine, b.buffer);
  whorl_view_deliver(context, engine, out, result);
  return whorl_end(context);
}

whorl_status whorl_matrix_vector(whorl_context *context, unsigned flags, const whorl_tensor *a,
                                 const whorl_tensor *b, const whorl_tensor *result) {
  return run_task(context, (task){PRODUCT, flags, {a, b, result}, {MATRIX, VECTOR, VECTOR}}, NULL);
}

whorl_status whorl_matrix_matrix(whorl_context *context, unsigned flags, const whorl_tensor *a,
                                 const whorl_tensor *b, const whorl_tensor *result) {
  return run_task(context, (task){PRODUCT, flags, {a, b, result}, {MATRIX, MATRIX, MATRIX}}, NULL);
}

whorl_status whorl_solve_vector(whorl_context *context, unsigned flags, const whorl_tensor *a,
                                const whorl_tensor *b, const whorl_tensor *x, int64_t *singular) {
  return run_task(context, (task){SOLVE, flags, {a, b, x}, {MATRIX, VECTOR, VECTOR}}, singular);
}

whorl_status whorl_solve_matrix(whorl_context *context, unsigned flags, const whorl_tensor *a,
                                const whorl_tensor *b, const whorl_tensor *x, int64_t *singular) {
  return run_task(context, (task){SOLVE, flags, {a, b, x}, {MATRIX, MATRIX, MATRIX}}, singular);
}

whorl_status whorl_dot_product(whorl_context *context, unsigned flags, const whorl_tensor *a,
                               const whorl_tensor *b, const whorl_tensor *result) {
  return run_task(context, (task){DOT, flags, {a, b, result}, {VECTOR, VECTOR, SCALAR}}, NULL);
}

whorl_status whorl_cross_product(whorl_context *context, const whorl_tensor *a, const whorl_tensor *b,
                                 const whorl_tensor *result) {
  return run_task(context, (task){CROSS, 0, {a, b, result}, {VECTOR, VECTOR, VECTOR}}, NULL);
}

whorl_status whorl_vector_norm(whorl_context *context, const whorl_tensor *a, const whorl_tensor *result) {
  return run_task(context, (task){NORM, 0, {a, a, result}, {VECTOR, VECTOR, SCALAR}}, NULL);
}
