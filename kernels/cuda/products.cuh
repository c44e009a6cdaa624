/* A block stages the inputs of many points, and then each thread forms one entry of a result, or a few. */
#include "staging.cuh"

namespace {

/* How one input lies in shared memory. Lines are padded so that a warp's reads spread over the banks. */
struct StagedInput {
  EntryOrder order;
  bool in_packs; /* the matrices are contiguous */
  bool aligned;  /* every line starts a pack */
  int size;      /* reals of one matrix, unpadded */
  int padded;    /* and padded */
  Divisor packs_per_line;
  SharedStrides strides;

  StagedInput(const matrix_batch &m, int width, bool read_once)
      : order(m, width), size(m.rows * m.columns * width) {
    const int line = static_cast<int>(order.line.value) * width;
    const auto position = reinterpret_cast<uintptr_t>(m.data) / sizeof(real);
    aligned = line % PACK == 0 && position % PACK == 0;
    /* Gaps slow the copy, the more so the shorter the lines. Packs that are read once do better without. */
    const bool collides =
        aligned && m.point_stride ? !read_once && line % (8 * PACK) == 0 : line % (2 * PACK) == 0;
    in_packs = order.contiguous && position % width == 0 && (aligned || !collides);
    aligned &= in_packs;
    const int pitch = in_packs ? line + (collides ? PACK : 0) : (line / width | 1) * width;
    packs_per_line = Divisor(in_packs && collides ? line / PACK : SHARED_REALS);
    padded = pitch * static_cast<int>(order.lines.value);
    strides = {m.point_stride ? padded : 0, order.down_columns ? width : pitch,
               order.down_columns ? pitch : width};
  }

  int reals(int points) const { return (padded + (points - 1) * strides.point + 2 * PACK - 1) / PACK * PACK; }
};

struct ProductPlan {
  matrix_product_args p;
  StagedInput a, b;
  int points, b_start;          /* of a block */
  Divisor across, down;         /* threads for one result */
  int64_t out_across, out_down; /* strides between a thread's entries of the result */
  bool packed;                  /* a's rows and b's columns can be read in packs */
  bool whole_numbers;           /* a complex result can be written in one access */
};

template <bool COMPLEX>
__device__ const real *stage(const matrix_batch &m, const StagedInput &input, int64_t first, int points,
                             real *to) {
  points = m.point_stride ? points : 1;
  if (input.in_packs) {
    return stage_packs(m.data + first * m.point_stride, points * input.size, input.packs_per_line, to);
  }
  stage_entries<COMPLEX>(m, input.order, first, points, to, input.strides);
  return to;
}

template <bool COMPLEX, int TILE>
__device__ void sum_entries(const ProductPlan &plan, int depth, const real *const a[TILE],
                            const real *const b[TILE], product_sum sums[TILE][TILE]) {
  _Pragma("unroll TILE == 4 ? 1 : 4") for (int k = 0; k < depth; ++k) {
    UNROLL for (int i = 0; i < TILE * TILE; ++i) {
      add_product(COMPLEX, &sums[i / TILE][i % TILE],
                  shared_number<COMPLEX>(a[i / TILE] + k * plan.a.strides.column),
                  shared_number<COMPLEX>(b[i % TILE] + k * plan.b.strides.row));
    }
  }
}

template <bool COMPLEX> __device__ void sum_packs(int depth, const real *a, const real *b, product_sum &sum) {
  _Pragma("unroll 2") for (int k = 0; k < depth * (1 + COMPLEX) / PACK; ++k) {
    const Pack x = reinterpret_cast<const Pack *>(a)[k], y = reinterpret_cast<const Pack *>(b)[k];
    UNROLL for (int e = 0; e < PACK; e += 1 + COMPLEX) {
      add_product(COMPLEX, &sum, number_at(COMPLEX, x.value + e), number_at(COMPLEX, y.value + e));
    }
  }
}

template <bool COMPLEX, int TILE>
__global__ void __launch_bounds__(BLOCK) multiply_staged(const __grid_constant__ ProductPlan plan) {
  extern __shared__ Pack shared_packs[];
  const matrix_product_args &p = plan.p;
  const int64_t first = int64_t{blockIdx.x} * plan.points;
  const int points = static_cast<int>(min(int64_t{plan.points}, p.count - first));
  const real *all_a = stage<COMPLEX>(p.a, plan.a, first, points, shared_packs->value);
  const real *all_b = stage<COMPLEX>(p.b, plan.b, first, points, &shared_packs->value[0] + plan.b_start);
  await_staging();

  const int across = static_cast<int>(plan.across.value), down = static_cast<int>(plan.down.value);
  _Pragma("unroll 1") for (int task = threadIdx.x; task < points * across * down; task += blockDim.x) {
    unsigned point = task;
    const int column = static_cast<int>(plan.across.split(point)),
              row = static_cast<int>(plan.down.split(point));
    const real *a[TILE], *b[TILE];
    UNROLL for (int t = 0; t < TILE; ++t) {
      a[t] = all_a + point * plan.a.strides.point + min(row + t * down, p.out.rows - 1) * plan.a.strides.row;
      b[t] = all_b + point * plan.b.strides.point +
             min(column + t * across, p.out.columns - 1) * plan.b.strides.column;
    }
    product_sum sums[TILE][TILE] = {};
    if (TILE == 1 && plan.packed) {
      sum_packs<COMPLEX>(p.a.columns, a[0], b[0], sums[0][0]);
    } else if (TILE == 1 && p.a.columns == 3) {
      sum_entries<COMPLEX, TILE>(plan, 3, a, b, sums);
    } else {
      sum_entries<COMPLEX, TILE>(plan, p.a.columns, a, b, sums);
    }
    real *line = p.out.data + (first + point) * p.out.point_stride + row * p.out.row_stride +
                 column * p.out.column_stride;
    UNROLL for (int i = 0; i < TILE; ++i, line += plan.out_down) {
      real *to = line;
      UNROLL for (int j = 0; j < TILE; ++j, to += plan.out_across) {
        const cplx value = product_value(COMPLEX, &p, sums[i][j]);
        const bool inside =
            (i == 0 || row + i * down < p.out.rows) & (j == 0 || column + j * across < p.out.columns);
        if (inside && COMPLEX && plan.whole_numbers) {
          *reinterpret_cast<cplx *>(to) = value;
        } else if (inside) {
          put_number(COMPLEX, to, value);
        }
      }
    }
  }
}

/* For matrices too large for shared memory. */
__global__ void __launch_bounds__(BLOCK) multiply_in_place(const __grid_constant__ matrix_product_args p) {
  const int64_t task = int64_t{blockIdx.x} * BLOCK + threadIdx.x, line = task / p.out.columns,
                point = line / p.out.rows;
  const int row = static_cast<int>(line - point * p.out.rows),
            column = static_cast<int>(task - line * p.out.columns);
  if (point < p.count) {
    product_sum sum = {};
    _Pragma("unroll 1") for (int k = 0; k < p.a.columns; ++k) {
      add_product(true, &sum,
                  number_at(p.is_complex, p.a.data + point * p.a.point_stride + entry_offset(&p.a, row, k)),
                  number_at(p.is_complex, p.b.data + point * p.b.point_stride + entry_offset(&p.b, k, column)));
    }
    put_number(p.is_complex, p.out.data + point * p.out.point_stride + entry_offset(&p.out, row, column),
               product_value(true, &p, sum));
  }
}

void launch_product(whorl_backend *backend, const matrix_product_args &p) {
  const int width = 1 + p.is_complex;
  const auto most_reals = [&](const matrix_batch &m) {
    return int64_t{m.rows + PACK} * (m.columns + PACK) * width;
  };
  if (most_reals(p.a) + most_reals(p.b) > SHARED_REALS) {
    launch(backend, multiply_in_place, divide_up(p.count * p.out.rows * p.out.columns, BLOCK), BLOCK, 0, p);
    return;
  }
  const StagedInput a(p.a, width, p.out.columns == 1 && p.out.rows >= 8), b(p.b, width, false);
  const int side = std::min(p.out.rows, p.out.columns), tile = side >= 16 ? 4 : side >= 4 ? 2 : 1;
  const Divisor across(divide_up(p.out.columns, tile)), down(divide_up(p.out.rows, tile));
  const int threads = 128, room = (tile == 4 ? 36864 : 16384) / sizeof(real);
  const int tasks = static_cast<int>(across.value * down.value);
  int points = std::max(room / std::max(a.strides.point + b.strides.point, tasks / 4 + 1), 1);
  const int per_round = std::max(threads / tasks, 1); /* whole rounds, so that no thread is left waiting */
  points -= points > per_round ? points % per_round : 0;
  while (points > 1 && a.reals(points) + b.reals(points) > SHARED_REALS) {
    points /= 2;
  }
  const bool packed = a.aligned && b.aligned && !a.order.down_columns && b.order.down_columns;
  const bool whole_numbers = reinterpret_cast<uintptr_t>(p.out.data) % sizeof(cplx) == 0;
  const ProductPlan plan = {p,
                            a,
                            b,
                            points,
                            a.reals(points),
                            across,
                            down,
                            across.value * p.out.column_stride,
                            down.value * p.out.row_stride,
                            packed,
                            whole_numbers};
  void (*const kernels[2][3])(ProductPlan) = {
      {multiply_staged<false, 1>, multiply_staged<false, 2>, multiply_staged<false, 4>},
      {multiply_staged<true, 1>, multiply_staged<true, 2>, multiply_staged<true, 4>}};
  launch(backend, kernels[p.is_complex][tile / 2], divide_up(p.count, points), threads,
         (a.reals(points) + b.reals(points)) * sizeof(real), plan);
}

/* Vectors that share a matrix go in groups, as the rows of a product with its transpose. A thread then uses
 * each entry that it reads for several points. */
void launch_grouped(whorl_backend *backend, matrix_product_args p) {
  constexpr int GROUP = 32;
  if (p.a.point_stride == 0 && p.out.columns == 1 && p.out.rows >= 4 &&
      std::max(p.a.rows, p.a.columns) <= GROUP && p.count >= GROUP) {
    const auto as_rows = [&](const matrix_batch &m) {
      return matrix_batch{m.data,         GROUP,        m.rows,      GROUP * m.point_stride,
                          m.point_stride, m.row_stride, m.conjugate, false};
    };
    const int64_t groups = p.count / GROUP;
    launch_product(backend, {groups, p.is_complex, as_rows(p.b), transposed(p.a), as_rows(p.out)});
    p.b.data += groups * GROUP * p.b.point_stride;
    p.out.data += groups * GROUP * p.out.point_stride;
    p.count %= GROUP;
  }
  launch_product(backend, p);
}

LAUNCHER_WITH_ARGS(matrix_product, launch_grouped(backend, a))

} // namespace
