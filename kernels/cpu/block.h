/* The block launchers on the CPU. They treat a field as a vector of reals, and keep 12 sums in registers. */
#include <string.h>

#ifdef __AVX__
enum { WIDTH = LANES };
#else
enum { WIDTH = LANES / 2 };
#endif
typedef real reals __attribute__((vector_size(WIDTH * sizeof(real)), aligned(sizeof(real)), may_alias));

enum { TILE = 3, CHUNK = 2048 / sizeof(real), GRAM_PIECES = 64 };

/* Adds the dot products of three rows with four columns, of `length` reals. */
INLINE void add_dots(const real *const rows[TILE], real columns[GRAM_TERMS][2 * CHUNK], int length,
                     double sums[TILE][GRAM_TERMS]) {
  reals partial[TILE][GRAM_TERMS] = {{{0}}};
  const int whole = length / WIDTH * WIDTH;
  for (int i = 0; i < whole; i += WIDTH) {
    UNROLL for (int term = 0; term < GRAM_TERMS; ++term) {
      UNROLL for (int r = 0; r < TILE; ++r) {
        partial[r][term] += *(const reals *)(rows[r] + i) * *(const reals *)(columns[term] + i);
      }
    }
  }
  UNROLL for (int r = 0; r < TILE; ++r) {
    UNROLL for (int term = 0; term < GRAM_TERMS; ++term) {
      real sum = 0;
      UNROLL for (int lane = 0; lane < WIDTH; ++lane) { sum += partial[r][term][lane]; }
      sums[r][term] += sum;
    }
  }
  for (int i = whole; i < length; ++i) {
    for (int entry = 0; entry < TILE * GRAM_TERMS; ++entry) {
      sums[entry / GRAM_TERMS][entry % GRAM_TERMS] +=
          rows[entry / GRAM_TERMS][i] * columns[entry % GRAM_TERMS][i];
    }
  }
}

typedef struct {
  const block_gram_args *args;
  int64_t pieces, rows;       /* `rows` is padded to whole tiles */
  double (*sums)[GRAM_TERMS]; /* [piece][column][row] */
} gram_job;

/* conj(s) v has the parts s . v and s . (-i v). */
static void gram_chunk(const gram_job *job, int64_t from, int size, double (*sums)[GRAM_TERMS]) {
  const block_gram_args *a = job->args;
  _Alignas(64) real columns[GRAM_TERMS][2 * CHUNK];
  for (int column = 0; column < a->columns; ++column) {
    const cplx *v = a->basis[a->size - a->columns + column] + from, *product = a->products[column] + from;
    const real *mass = a->mass + from;
    INDEPENDENT for (int64_t i = 0; i < size; ++i) {
      const cplx both[2] = {c_scale(mass[i], c_load(v, i)), c_load(product, i)};
      UNROLL for (int64_t form = 0; form < 2; ++form) {
        columns[2 * form][2 * i] = both[form].re;
        columns[2 * form][2 * i + 1] = columns[2 * form + 1][2 * i] = both[form].im;
        columns[2 * form + 1][2 * i + 1] = -both[form].re;
      }
    }
    for (int row = 0; row < a->size; row += TILE) {
      const real *rows[TILE];
      for (int r = 0; r < TILE; ++r) {
        rows[r] = &a->basis[int_min(row + r, a->size - 1)][from].re;
      }
      add_dots(rows, columns, 2 * size, sums + column * job->rows + row);
    }
  }
}

WORK(block_gram) {
  const gram_job *job = args;
  const int64_t count = job->args->count, entries = job->args->columns * job->rows;
  for (int64_t piece = begin; piece < end; ++piece) {
    memset(job->sums + piece * entries, 0, sizeof *job->sums * entries);
    const int64_t chunks = (count + CHUNK - 1) / CHUNK;
    for (int64_t chunk = chunks * piece / job->pieces; chunk < chunks * (piece + 1) / job->pieces; ++chunk) {
      const int64_t left = count - chunk * CHUNK;
      gram_chunk(job, chunk * CHUNK, left < CHUNK ? (int)left : CHUNK, job->sums + piece * entries);
    }
  }
}

LAUNCHER(block_gram) {
  const block_gram_args *a = args;
  gram_job job = {a, a->count < 4096LL * GRAM_PIECES ? 1 + a->count / 4096 : GRAM_PIECES,
                  (a->size + TILE - 1LL) / TILE * TILE, NULL};
  const int64_t entries = a->columns * job.rows;
  job.sums = backend->allocate(backend, sizeof *job.sums * job.pieces * entries);
  if (!job.sums) {
    return;
  }
  whorl_cpu_run(block_gram_work, &job, job.pieces, a->count, 0, sums);
  for (int64_t entry = 0; entry < job.pieces * entries; ++entry) {
    if (entry % job.rows < a->size) {
      add_gram_terms(a, (int)(entry % job.rows), (int)(entry % entries / job.rows), job.sums[entry]);
    }
  }
  backend->release(backend, job.sums);
}

enum { GROUP = TILE * WIDTH / 2 }; /* nodes that are combined at once */

typedef struct {
  const block_combine_args *args;
  int width;
  cplx *weights;
} combine_job;

/* The inputs are copied first, so the outputs may replace them. Pass a whole `size` as a constant. */
INLINE void combine_group(const combine_job *job, int64_t from, int64_t size) {
  const block_combine_args *a = job->args;
  _Alignas(64) reals inputs[MOST_BASIS][TILE];
  for (int i = 0; i < a->size; ++i) {
    UNROLL for (int t = 0; t < TILE; ++t) {
      inputs[i][t] = size == GROUP ? ((const reals *)(a->basis[i] + from))[t] : (reals){0};
      __builtin_prefetch((const char *)(a->basis[i] + from) + (t + 2 * TILE) * sizeof(reals));
    }
    if (size < GROUP) {
      memcpy(inputs[i], a->basis[i] + from, size * sizeof(cplx));
    }
  }
  for (int column = 0; column < a->columns; column += 2) {
    reals by_re[2][TILE] = {{{0}}}, by_im[2][TILE] = {{{0}}};
    const cplx *weights = job->weights + column;
    for (int i = 0; i < a->size; ++i, weights += job->width) {
      UNROLL for (int j = 0; j < 2; ++j) {
        UNROLL for (int t = 0; t < TILE; ++t) { by_re[j][t] += weights[j].re * inputs[i][t]; }
        UNROLL for (int t = 0; t < TILE; ++t) { by_im[j][t] += weights[j].im * inputs[i][t]; }
      }
    }
    UNROLL for (int j = 0; j < 2; ++j) {
      reals result[TILE];
      UNROLL for (int t = 0; t < TILE; ++t) {
        reals swapped, signs;
        UNROLL for (int lane = 0; lane < WIDTH; ++lane) {
          swapped[lane] = by_im[j][t][lane ^ 1];
          signs[lane] = lane % 2 ? 1 : -1;
        }
        result[t] = by_re[j][t] + signs * swapped;
        if (size == GROUP && column + j < a->columns) {
          ((reals *)(a->out[column + j] + from))[t] = result[t];
        }
      }
      if (size < GROUP && column + j < a->columns) {
        memcpy(a->out[column + j] + from, result, size * sizeof(cplx));
      }
    }
  }
}

WORK(block_combine) {
  for (int64_t group = begin; group < end; ++group) {
    combine_group(args, group * GROUP, GROUP);
  }
}

LAUNCHER(block_combine) {
  const block_combine_args *a = args;
  combine_job job = {a, a->columns + a->columns % 2, NULL};
  job.weights = backend->allocate(backend, sizeof(cplx) * a->size * job.width);
  if (job.weights) {
    pack_weights(a, job.width, job.weights);
    whorl_cpu_run(block_combine_work, &job, a->count / GROUP, a->count, 0, sums);
    combine_group(&job, a->count / GROUP * GROUP, a->count % GROUP);
    backend->release(backend, job.weights);
  }
}
