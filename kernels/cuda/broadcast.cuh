/* Broadcasts in packs of 16 bytes that run through the result regardless of its rows. With q_d the
 * flat index over the product of the extents inside loop d, an array's offset is linear in the q_d. */
#include "divisor.cuh"

namespace {

constexpr int PACK = 16 / sizeof(real);
constexpr int64_t MOST_PER_LAUNCH = int64_t{1} << 30U; /* entries and offsets, to index with 32 bits */

struct alignas(16) Pack {
  real value[PACK];
};

struct Flattened {
  int operation, depth, count;
  int lead; /* indices before 0, so that packs start on the result's cache lines */
  Divisor inside[NEST_DEPTH];
  unsigned factor[NEST_ARRAYS][NEST_DEPTH]; /* of q_d, modulo 2^32 */
  bool packed[NEST_ARRAYS];                 /* the offset is the flat index, and packs are aligned */
  const real *in[2];
  real *out;
};

/* An index outside the array takes the place of the last entry. */
__device__ void pack_offsets(const Flattened &f, int array, int first, int offsets[PACK]) {
  unsigned index[PACK], sum[PACK];
  UNROLL for (int e = 0; e < PACK; ++e) {
    index[e] = min(static_cast<unsigned>(first + e), f.count - 1U);
    sum[e] = index[e] * f.factor[array][0];
  }
  UNROLL for (int d = 1; d < NEST_DEPTH; ++d) {
    if (d >= f.depth) {
      break;
    }
    UNROLL for (int e = 0; e < PACK; ++e) { sum[e] += f.inside[d].quotient(index[e]) * f.factor[array][d]; }
  }
  UNROLL for (int e = 0; e < PACK; ++e) { offsets[e] = static_cast<int>(sum[e]); }
}

__device__ bool is_whole_pack(const Flattened &f, int array, int first) {
  return f.packed[array] && first >= 0 && first + PACK <= f.count;
}

__device__ Pack load_pack(const Flattened &f, int array, int first) {
  if (is_whole_pack(f, array, first)) {
    return *reinterpret_cast<const Pack *>(f.in[array] + first);
  }
  int offsets[PACK];
  pack_offsets(f, array, first, offsets);
  Pack pack;
  UNROLL for (int e = 0; e < PACK; ++e) { pack.value[e] = f.in[array][offsets[e]]; }
  return pack;
}

__device__ void store_pack(const Flattened &f, int first, const Pack &pack) {
  if (is_whole_pack(f, ARRAY_OUT, first)) {
    *reinterpret_cast<Pack *>(f.out + first) = pack;
    return;
  }
  int offsets[PACK];
  pack_offsets(f, ARRAY_OUT, first, offsets);
  UNROLL for (int e = 0; e < PACK; ++e) {
    if (first + e >= 0 && first + e < f.count) {
      f.out[offsets[e]] = pack.value[e];
    }
  }
}

template <bool COSTLY> constexpr int PACKS_PER_THREAD = COSTLY ? 1 : 2;

template <bool COSTLY>
__global__ void __launch_bounds__(BLOCK) broadcast_packs(const __grid_constant__ Flattened f) {
  constexpr int PACKS = PACKS_PER_THREAD<COSTLY>;
  const int first = static_cast<int>(blockIdx.x * PACKS * BLOCK + threadIdx.x) * PACK - f.lead;
  Pack x[PACKS] = {}, y[PACKS];
  UNROLL for (int p = 0; p < PACKS; ++p) {
    if (f.in[ARRAY_A]) {
      x[p] = load_pack(f, ARRAY_A, first + p * BLOCK * PACK);
    }
  }
  UNROLL for (int p = 0; p < PACKS; ++p) { y[p] = load_pack(f, ARRAY_B, first + p * BLOCK * PACK); }
  UNROLL for (int p = 0; p < PACKS; ++p) {
    Pack result = {};
    if constexpr (COSTLY) {
      combine_costly(f.operation, PACK, x[p].value, y[p].value, result.value);
    } else {
      combine_cheap(f.operation, PACK, x[p].value, y[p].value, result.value);
    }
    store_pack(f, first + p * BLOCK * PACK, result);
  }
}

Flattened flatten(const broadcast_args &a) {
  Flattened f = {a.operation, a.nest.depth, static_cast<int>(a.nest.count), 0, {}, {}, {}, {a.a, a.b}, a.out};
  const auto position = [](const real *data) { return reinterpret_cast<uintptr_t>(data) / sizeof(real); };
  f.lead = static_cast<int>(position(a.out) % (32 * PACK));
  f.lead -= a.operation >= OP_COMPLEX_MULTIPLY ? f.lead % 2 : 0;
  const real *starts[NEST_ARRAYS] = {a.a, a.b, a.out};
  for (int array = 0; array < NEST_ARRAYS; ++array) {
    f.packed[array] = (position(starts[array]) - f.lead) % PACK == 0;
    int64_t inside = 1, covered = 0;
    for (int d = 0; d < f.depth; ++d) {
      const nest_loop &loop = a.nest.loop[d];
      f.inside[d] = Divisor(inside);
      f.factor[array][d] = static_cast<unsigned>(loop.stride[array] - covered);
      f.packed[array] &= loop.stride[array] == inside;
      covered = loop.stride[array] * loop.extent;
      inside *= loop.extent;
    }
  }
  return f;
}

/* The loop to cut in two, or -1 if one launch can index everything. */
int loop_to_cut(const loop_nest &nest) {
  if (nest.count > MOST_PER_LAUNCH) {
    int outermost = nest.depth - 1;
    while (nest.loop[outermost].extent == 1) {
      --outermost;
    }
    return outermost;
  }
  for (int d = 0; d < nest.depth; ++d) {
    for (const int64_t stride : nest.loop[d].stride) {
      if (std::abs(stride) * (nest.loop[d].extent - 1) > 2 * MOST_PER_LAUNCH / nest.depth - 1) {
        return d;
      }
    }
  }
  return -1;
}

void launch_broadcast(whorl_backend *backend, const broadcast_args &a) {
  const int cut = loop_to_cut(a.nest);
  if (cut < 0) {
    const Flattened f = flatten(a);
    const bool costly = IS_COSTLY(a.operation);
    const int per_block = BLOCK * PACK * (costly ? PACKS_PER_THREAD<true> : PACKS_PER_THREAD<false>);
    launch(backend, costly ? broadcast_packs<true> : broadcast_packs<false>,
           divide_up(f.count + f.lead, per_block), BLOCK, 0, f);
    return;
  }
  const nest_loop &loop = a.nest.loop[cut];
  const int64_t half = loop.extent < 4 ? 1 : loop.extent / 4 * 2; /* even, to keep complex numbers whole */
  for (const int64_t start : {int64_t{0}, half}) {
    broadcast_args part = a;
    part.nest.loop[cut].extent = start == 0 ? half : loop.extent - half;
    part.nest.count = a.nest.count / loop.extent * part.nest.loop[cut].extent;
    part.a = a.a ? a.a + start * loop.stride[ARRAY_A] : nullptr;
    part.b += start * loop.stride[ARRAY_B];
    part.out += start * loop.stride[ARRAY_OUT];
    launch_broadcast(backend, part);
  }
}

LAUNCHER_WITH_ARGS(broadcast, launch_broadcast(backend, a))

} // namespace
