/* The block launchers on the GPU. Each has a narrow form, for a single mode, and a wide one. */
#include <vector>

namespace {

/* A block sums one tile of the result over a share of the nodes. Neighbouring blocks take the other tiles of
 * the same nodes, and so find them in the cache. */
template <int ROWS, int COLUMNS>
__global__ void __launch_bounds__(BLOCK)
    gram_tiles(const __grid_constant__ block_gram_args a, int row_tiles, int tiles, double *block_sums) {
  const int tile = static_cast<int>(blockIdx.x) % tiles, row = tile % row_tiles * ROWS,
            column = tile / row_tiles * COLUMNS;
  cplx partial[COLUMNS][ROWS][2] = {};
  constexpr int AT_ONCE = COLUMNS == 1 ? 2 : 1;
#pragma unroll AT_ONCE
  for (int64_t node = blockIdx.x / tiles * BLOCK + threadIdx.x; node < a.count;
       node += gridDim.x / tiles * BLOCK) {
    const real mass = a.mass[node];
    cplx left[ROWS];
    UNROLL for (int r = 0; r < ROWS; ++r) { left[r] = c_conj(a.basis[int_min(row + r, a.size - 1)][node]); }
    UNROLL for (int c = 0; c < COLUMNS; ++c) {
      const int j = int_min(column + c, a.columns - 1);
      const cplx weighted = c_scale(mass, a.basis[a.size - a.columns + j][node]), product = a.products[j][node];
      UNROLL for (int r = 0; r < ROWS; ++r) {
        partial[c][r][0] = c_fma(left[r], weighted, partial[c][r][0]);
        partial[c][r][1] = c_fma(left[r], product, partial[c][r][1]);
      }
    }
  }
  double sums[COLUMNS * ROWS * GRAM_TERMS];
  UNROLL for (int entry = 0; entry < COLUMNS * ROWS * 2; ++entry) {
    const cplx sum = partial[entry / (2 * ROWS)][entry / 2 % ROWS][entry % 2];
    sums[2 * entry] = sum.re;
    sums[2 * entry + 1] = sum.im;
  }
  write_block_sums<COLUMNS * ROWS * GRAM_TERMS>(sums, block_sums);
}

template <int ROWS, int COLUMNS> void launch_gram(whorl_backend *backend, const block_gram_args &a) {
  const int row_tiles = divide_up(a.size, ROWS), tiles = row_tiles * divide_up(a.columns, COLUMNS);
  const int shares =
      std::min(divide_up(a.count, 8 * BLOCK), divide_up(COLUMNS == 1 ? SUM_BLOCKS : 2 * SUM_BLOCKS, tiles));
  std::vector<double> sums(size_t{GRAM_TERMS} * ROWS * COLUMNS * tiles * shares);
  auto *block_sums = static_cast<double *>(backend->allocate(backend, sums.size() * sizeof(double)));
  if (!block_sums) {
    return;
  }
  launch(backend, gram_tiles<ROWS, COLUMNS>, tiles * shares, BLOCK, 0, a, row_tiles, tiles, block_sums);
  backend->download(backend, sums.data(), block_sums, sums.size() * sizeof(double));
  backend->release(backend, block_sums);
  for (int entry = 0; entry < ROWS * COLUMNS * tiles * shares; ++entry) {
    const int tile = entry / (ROWS * COLUMNS) % tiles;
    const int row = tile % row_tiles * ROWS + entry % ROWS,
              column = tile / row_tiles * COLUMNS + entry / ROWS % COLUMNS;
    if (row < a.size && column < a.columns) {
      add_gram_terms(&a, row, column, &sums[size_t{GRAM_TERMS} * entry]);
    }
  }
}

constexpr int WIDE_COLUMNS = 8, MOST_COMBINING = 32 * 2 * MOST_BLOCK / WIDE_COLUMNS;

/* threadIdx.y picks a group of columns. Every thread has read its nodes before any writes them. */
template <int COLUMNS, int NODES>
__global__ void __launch_bounds__(MOST_COMBINING)
    combine_columns(const __grid_constant__ block_combine_args a, const cplx *__restrict__ weights) {
  const int64_t first = int64_t{blockIdx.x} * NODES * blockDim.x + threadIdx.x;
  const int column = static_cast<int>(threadIdx.y) * COLUMNS;
  weights = static_cast<const cplx *>(__builtin_assume_aligned(weights + column, 16));
  cplx sums[NODES][COLUMNS] = {};
#pragma unroll 3
  for (int i = 0; i < a.size; ++i, weights += COLUMNS * blockDim.y) {
    UNROLL for (int n = 0; n < NODES; ++n) {
      const cplx value = a.basis[i][min(first + n * blockDim.x, a.count - 1)];
      UNROLL for (int c = 0; c < COLUMNS; ++c) { sums[n][c] = c_fma(weights[c], value, sums[n][c]); }
    }
  }
  __syncthreads();
  UNROLL for (int n = 0; n < NODES; ++n) {
    UNROLL for (int c = 0; c < COLUMNS; ++c) {
      if (first + n * blockDim.x < a.count && column + c < a.columns) {
        a.out[column + c][first + n * blockDim.x] = sums[n][c];
      }
    }
  }
}

template <int COLUMNS, int NODES> void launch_combine(whorl_backend *backend, const block_combine_args &a) {
  const int groups = divide_up(a.columns, COLUMNS);
  std::vector<cplx> table(size_t{COLUMNS} * groups * a.size);
  pack_weights(&a, COLUMNS * groups, table.data());
  if (void *weights = backend->allocate(backend, table.size() * sizeof(cplx))) {
    backend->upload(backend, weights, table.data(), table.size() * sizeof(cplx));
    const dim3 block(32 * std::max(1, BLOCK / 32 / groups), groups);
    launch(backend, combine_columns<COLUMNS, NODES>, divide_up(a.count, NODES * block.x), block, 0, a,
           static_cast<const cplx *>(weights));
    backend->release(backend, weights);
  }
}

LAUNCHER_WITH_ARGS(block_gram, (a.columns == 1 ? launch_gram<3, 1> : launch_gram<6, 2>)(backend, a))
LAUNCHER_WITH_ARGS(block_combine,
                   (a.columns <= 2 ? launch_combine<2, 2> : launch_combine<WIDE_COLUMNS, 2>)(backend, a))

} // namespace
