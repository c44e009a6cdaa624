/* Each thread keeps one tally. Threads lie in the order of memory: first across the `columns` outputs
 * inside the innermost reduced loop, then in `lanes` along that loop, then across further outputs. */
#include "divisor.cuh"

#include <climits>
#include <type_traits>

namespace {

/* Squares about `centre`. In a variance of one pass, that is the mean of the numbers so far. */
struct Spread : tally {
  double centre;
};

template <int FORM> constexpr bool IS_SPREAD = FORM == FORM_SQUARE && sizeof(real) == 4;
template <int FORM> using Tally = std::conditional_t<IS_SPREAD<FORM>, Spread, tally>;

template <int FORM> __device__ Tally<FORM> empty_tally() {
  Tally<FORM> total = {};
  total.value = empty_value(FORM);
  return total;
}

/* Adds a part whose numbers share a weight. */
template <int FORM> __device__ void add(tally &total, const tally &part, double weight = 1) {
  total = merge_row(FORM, total, part, weight);
}

template <int FORM> __device__ void add(Spread &total, const Spread &part, double weight = 1) {
  const double before = total.weight, apart = part.centre - total.centre;
  add<FORM>(static_cast<tally &>(total), part, weight);
  if (weight * part.weight > 0 && apart != 0) {
    const double shift = before > 0 ? apart * (weight * part.weight) * __drcp_rn(total.weight) : apart;
    total.value += before * apart * shift;
    total.centre += shift;
  }
}

/* The tally of a few numbers, whose weights are 1 unless WEIGHTED. */
template <int FORM, bool WEIGHTED, int COUNT>
__device__ Tally<FORM> tally_of(const reduce_args &a, const real (&values)[COUNT], const double *weights,
                                double origin) {
  Tally<FORM> part = empty_tally<FORM>();
  if constexpr (IS_SPREAD<FORM>) {
    /* Squares about the heaviest number lose at most a few of a double's digits to cancellation. */
    const bool centred = a.reduction == REDUCE_VARIANCE;
    bool counts[COUNT];
    real heaviest = 0;
    int most = -1;
    UNROLL for (int k = 0; k < COUNT; ++k) {
      counts[k] = real_abs(values[k]) < INFINITY && (!WEIGHTED || weights[k] > 0);
      if (counts[k] && (!WEIGHTED || __double2hiint(weights[k]) > most)) {
        heaviest = values[k];
        most = WEIGHTED ? __double2hiint(weights[k]) : 0;
      }
    }
    heaviest = centred ? heaviest : 0;
    double sum = 0;
    UNROLL for (int k = 0; k < COUNT; ++k) {
      const double weight = !counts[k] ? 0 : WEIGHTED ? weights[k] : 1;
      const double apart = double{counts[k] ? values[k] : heaviest} - heaviest;
      const double weighed = WEIGHTED ? weight * apart : apart;
      part.weight += weight;
      part.value += weighed * apart;
      sum += weighed;
    }
    if (centred && part.weight > 0) {
      const double shift = sum * __drcp_rn(part.weight);
      part.value -= sum * shift;
      part.centre = heaviest + shift;
    }
  } else {
    UNROLL for (int k = 0; k < COUNT; ++k) {
      absorb(FORM, false, values[k], WEIGHTED ? weights[k] : 1, origin, &part.value, &part.weight);
    }
  }
  return part;
}

template <int FORM> __device__ double origin_for(const reduce_args &a, int64_t output) {
  return FORM == FORM_LINEAR || IS_SPREAD<FORM> ? 0 : origin_of(&a, output);
}

__device__ void write_total(const reduce_args &a, int64_t output, int64_t offset, const tally &total) {
  write_reduction(&a, output, offset, total);
}

/* Given means are those of more numbers than these, such as of all ranks'. */
[[maybe_unused]] __device__ void write_total(const reduce_args &a, int64_t output, int64_t offset,
                                             const Spread &total) {
  const double apart = a.means && total.weight > 0 ? total.centre - a.means[output] : 0;
  write_reduction(&a, output, offset, {total.value + total.weight * apart * apart, total.weight});
}

struct ReducePlan {
  reduce_args a;
  Divisor columns, lanes;
  int outputs_per_block;
  int64_t inner_steps, steps; /* of lanes x LOADS indices: in the innermost reduced loop, and in all */
  int64_t steps_per_part;     /* blockIdx.y counts the parts */
  void *partial;              /* parts x outputs, if there are several parts */
};

/* In flight for each thread. */
template <bool WEIGHTED> constexpr int LOADS = (WEIGHTED ? 32 : 64) / sizeof(real);
constexpr int FEW_LOADS = 4;

/* Has the L2 cache fetch 256 bytes at a time. Where rows are off the cache lines, warps share the lines at
 * their edges; fetched piecemeal, those cost a tenth of the memory's rate. */
template <class Stored> __device__ Stored load_wide(const Stored *from) {
  Stored value;
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Stored, float>) {
    asm volatile("ld.global.nc.L2::256B.f32 %0, [%1];" : "=f"(value) : "l"(from));
  } else if constexpr (std::is_same_v<Stored, double>) {
    asm volatile("ld.global.nc.L2::256B.f64 %0, [%1];" : "=d"(value) : "l"(from));
  } else {
    value = __ldg(from);
  }
#else
  value = __ldg(from);
#endif
  return value;
}

/* Reads up to COUNT entries, `lanes` indices or `step` numbers apart, of the `left` that remain; INT_MAX for
 * all. */
template <class Stored, class Number, int COUNT>
__device__ void load(const Stored *from, int64_t step, int lanes, int left, Number missing,
                     Number (&to)[COUNT]) {
  UNROLL for (int k = 0; k < COUNT; ++k, from += step) {
    to[k] = left == INT_MAX ? load_wide(from) : k * lanes < left ? __ldg(from) : missing;
  }
}

/* Adds such entries from `index`. */
template <int FORM, bool WEIGHTED, int COUNT>
__device__ void absorb_step(const reduce_args &a, const nest_place &at, int64_t index, int lanes, int left,
                            double origin, Tally<FORM> &total) {
  const nest_loop &along = a.reduced.loop[0];
  real values[COUNT];
  load(a.a + at.offset[ARRAY_A] + index * along.stride[ARRAY_A], lanes * along.stride[ARRAY_A], lanes, left,
       real{NAN}, values);
  double weights[COUNT];
  if constexpr (WEIGHTED) {
    UNROLL for (int k = 0; k < COUNT; ++k) {
      weights[k] =
          along.weight && (left == INT_MAX || k * lanes < left) ? __ldg(along.weight + index + k * lanes) : 1;
    }
    const int64_t each = at.offset[ARRAY_B] + index * along.stride[ARRAY_B],
                  step = lanes * along.stride[ARRAY_B];
    if (a.weights) {
      real factors[COUNT];
      load(a.weights + each, step, lanes, left, real{0}, factors);
      UNROLL for (int k = 0; k < COUNT; ++k) { weights[k] *= factors[k]; }
    } else if (a.states) {
      int states[COUNT];
      load(a.states + each, step, lanes, left, int{NODE_MASKED}, states);
      UNROLL for (int k = 0; k < COUNT; ++k) { values[k] = states[k] == NODE_VALID ? values[k] : NAN; }
    }
  }
  add<FORM>(total, tally_of<FORM, WEIGHTED>(a, values, weights, origin), at.weight);
}

/* Without WEIGHTED, only the outer reduced loops have weights. */
template <int FORM, bool WEIGHTED>
__device__ Tally<FORM> absorb_part(const ReducePlan &plan, const nest_place &start, int lane, double origin) {
  const reduce_args &a = plan.a;
  const int lanes = static_cast<int>(plan.lanes.value), reach = lanes * LOADS<WEIGHTED>;
  const int64_t first = blockIdx.y * plan.steps_per_part, extent = a.reduced.loop[0].extent;
  int64_t steps = min(plan.steps_per_part, plan.steps - first);
  int64_t outer = first > 0 ? first / plan.inner_steps : 0, index = (first - outer * plan.inner_steps) * reach;
  Tally<FORM> total = empty_tally<FORM>();
  for (; steps > 0; ++outer, index = 0) {
    nest_place at = nest_locate(&a.reduced, 1, outer);
    at.offset[ARRAY_A] += start.offset[ARRAY_A];
    at.offset[ARRAY_B] += start.offset[ARRAY_B];
    for (; index < extent && steps > 0; index += reach, --steps) {
      const int left = static_cast<int>(min(extent - index, int64_t{reach}));
      if (left == reach) { /* with nothing to test, every load is issued at once */
        absorb_step<FORM, WEIGHTED, LOADS<WEIGHTED>>(a, at, index + lane, lanes, INT_MAX, origin, total);
      } else if (left > FEW_LOADS * lanes) {
        absorb_step<FORM, WEIGHTED, LOADS<WEIGHTED>>(a, at, index + lane, lanes, left - lane, origin, total);
      } else {
        absorb_step<FORM, WEIGHTED, FEW_LOADS>(a, at, index + lane, lanes, left - lane, origin, total);
      }
    }
  }
  return total;
}

template <int FORM, bool WEIGHTED>
__global__ void __launch_bounds__(BLOCK, 4) reduce_blocks(const __grid_constant__ ReducePlan plan) {
  __shared__ Tally<FORM> tallies[BLOCK];
  const reduce_args &a = plan.a;
  unsigned group = threadIdx.x;
  const unsigned column = plan.columns.split(group), lane = plan.lanes.split(group);
  const int64_t output = int64_t{blockIdx.x} * plan.outputs_per_block + group * plan.columns.value + column;
  const bool active = output < a.kept.count;
  const nest_place start = nest_locate(&a.kept, 0, active ? output : 0);
  Tally<FORM> total = {};
  if (active) {
    total = absorb_part<FORM, WEIGHTED>(plan, start, lane, origin_for<FORM>(a, output));
  }
  for (unsigned half = plan.lanes.value / 2; half > 0; half /= 2) {
    if (lane >= half && lane < 2 * half) {
      tallies[threadIdx.x] = total;
    }
    __syncthreads();
    if (lane < half) {
      add<FORM>(total, tallies[threadIdx.x + half * plan.columns.value]);
    }
  }
  if (active && lane == 0 && plan.partial) {
    static_cast<Tally<FORM> *>(plan.partial)[blockIdx.y * a.kept.count + output] = total;
  } else if (active && lane == 0) {
    write_total(a, output, start.offset[ARRAY_OUT], total);
  }
}

/* threadIdx.x runs across outputs, and threadIdx.y, a power of two, across their parts. */
template <int FORM>
__global__ void __launch_bounds__(4 * BLOCK) merge_parts(const __grid_constant__ ReducePlan plan, int parts) {
  __shared__ Tally<FORM> tallies[4 * BLOCK];
  const reduce_args &a = plan.a;
  const int own = threadIdx.y * blockDim.x + threadIdx.x;
  const int64_t output = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  Tally<FORM> total = empty_tally<FORM>();
  for (int part = threadIdx.y; part < parts && output < a.kept.count; part += blockDim.y) {
    add<FORM>(total, static_cast<const Tally<FORM> *>(plan.partial)[part * a.kept.count + output]);
  }
  for (unsigned half = blockDim.y / 2; half > 0; half /= 2) {
    tallies[own] = total;
    __syncthreads();
    if (threadIdx.y < half) {
      add<FORM>(total, tallies[own + half * blockDim.x]);
    }
    __syncthreads();
  }
  if (threadIdx.y == 0 && output < a.kept.count) {
    write_total(a, output, nest_locate(&a.kept, 0, output).offset[ARRAY_OUT], total);
  }
}

template <int FORM> void launch_merge(whorl_backend *backend, const ReducePlan &plan, int parts) {
  int deep = 1;
  while (deep < 4 * BLOCK && 8 * deep < parts) {
    deep *= 2;
  }
  const int wide = std::max(BLOCK / deep, 1);
  launch(backend, merge_parts<FORM>, divide_up(plan.a.kept.count, wide), dim3(wide, deep), 0, plan, parts);
}

/* One short loop gives a thread too few loads, so 2^`lane_bits` threads take several outputs together. */
constexpr int SHORT_LOOP = 48, SHORT_OUTPUTS = LOADS<false> / FEW_LOADS;

template <int FORM>
__global__ void __launch_bounds__(BLOCK, 4) reduce_short(const __grid_constant__ reduce_args a, int lane_bits) {
  const nest_loop &along = a.reduced.loop[0], &kept = a.kept.loop[0];
  const int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1), apart = BLOCK >> lane_bits;
  const int extent = static_cast<int>(along.extent);
  const int64_t first = int64_t{blockIdx.x} * apart * SHORT_OUTPUTS + (threadIdx.x >> lane_bits);
  const auto output = [&](int i) { return min(first + i * apart, kept.extent - 1); };
  Tally<FORM> totals[SHORT_OUTPUTS];
  UNROLL for (int i = 0; i < SHORT_OUTPUTS; ++i) { totals[i] = empty_tally<FORM>(); }
  _Pragma("unroll 1") for (int index = lane; index < extent; index += FEW_LOADS * lanes) {
    __builtin_assume(extent - index <= SHORT_LOOP);
    real values[SHORT_OUTPUTS][FEW_LOADS];
    UNROLL for (int i = 0; i < SHORT_OUTPUTS; ++i) {
      load(a.a + output(i) * kept.stride[ARRAY_A] + index * along.stride[ARRAY_A],
           lanes * along.stride[ARRAY_A], lanes, extent - index, real{NAN}, values[i]);
    }
    UNROLL for (int i = 0; i < SHORT_OUTPUTS; ++i) {
      add<FORM>(totals[i], tally_of<FORM, false>(a, values[i], nullptr, origin_for<FORM>(a, output(i))));
    }
  }
  _Pragma("unroll 1") for (int half = lanes / 2; half > 0; half /= 2) {
    UNROLL for (int i = 0; i < SHORT_OUTPUTS; ++i) {
      Tally<FORM> other = totals[i];
      other.value = __shfl_down_sync(~0U, other.value, half);
      other.weight = __shfl_down_sync(~0U, other.weight, half);
      if constexpr (IS_SPREAD<FORM>) {
        other.centre = __shfl_down_sync(~0U, other.centre, half);
      }
      add<FORM>(totals[i], other);
    }
  }
  __builtin_assume(FORM_OF(a.reduction) == FORM);
  UNROLL for (int i = 0; i < SHORT_OUTPUTS; ++i) {
    if (lane == 0 && first + i * apart < kept.extent) {
      write_total(a, output(i), output(i) * kept.stride[ARRAY_OUT], totals[i]);
    }
  }
}

template <int FORM> void launch_reduce(whorl_backend *backend, const reduce_args &a) {
  const nest_loop &along = a.reduced.loop[0];
  const bool weighted = a.weights || a.states || along.weight;
  if (!weighted && a.reduced.depth == 1 && a.kept.depth == 1 && along.extent <= SHORT_LOOP) {
    const bool in_rows = std::abs(along.stride[ARRAY_A]) < std::abs(a.kept.loop[0].stride[ARRAY_A]);
    int lane_bits = 0;
    while (in_rows && (3 * FEW_LOADS << lane_bits) < along.extent) {
      ++lane_bits;
    }
    launch(backend, reduce_short<FORM>, divide_up(a.kept.count, (BLOCK >> lane_bits) * SHORT_OUTPUTS), BLOCK, 0,
           a, lane_bits);
    return;
  }
  const int loads = weighted ? LOADS<true> : LOADS<false>;
  int64_t columns = 1, lanes = 1;
  for (int level = 0; level < a.kept.depth; ++level) {
    const nest_loop &kept = a.kept.loop[level];
    columns *= std::abs(kept.stride[ARRAY_A]) < std::abs(along.stride[ARRAY_A]) ? kept.extent : 1;
  }
  /* Enough lanes to read 16 bytes, and more while each has four steps, or one and further rows. For a lone row
   * 8 bytes will do, rather than under two steps a lane, unless the rows would then meet in the cache's banks.
   */
  const int64_t per_lane = a.reduced.depth > 1 ? loads : 4 * loads;
  const auto least_share = [&] {
    const size_t bytes = lanes * columns * sizeof(real), row_bytes = along.extent * columns * sizeof(real);
    const bool will_do = a.reduced.depth == 1 && (bytes > 8 || (bytes == 8 && row_bytes % 128 != 0));
    return bytes >= 16 ? per_lane : will_do ? 2 * loads : FEW_LOADS;
  };
  while (2 * lanes * columns <= BLOCK && 2 * lanes * least_share() <= along.extent) {
    lanes *= 2;
  }
  /* A block takes several rows of columns, or an equal piece of one. */
  const bool in_pieces = lanes == 1 && columns > BLOCK;
  const int64_t piece = divide_up(columns, divide_up(columns, BLOCK));
  columns = lanes > 1 ? columns : 1;
  const int outputs_per_block = static_cast<int>(in_pieces ? piece : BLOCK / (lanes * columns) * columns);
  ReducePlan plan = {a, Divisor(columns), Divisor(lanes), outputs_per_block, 0, 0, 0, nullptr};
  plan.inner_steps = divide_up(along.extent, lanes * loads);
  plan.steps = plan.inner_steps * (a.reduced.count / along.extent);

  const auto kernel = weighted ? reduce_blocks<FORM, true> : reduce_blocks<FORM, false>;

  /* Few outputs are shared among parts, which fill the GPU a whole number of times: few, if their
   * tallies are many. */
  const int processors = cuda_of(backend)->multiprocessors;
  int resident = 1;
  enter_device(backend);
  cuda_ok(backend,
          cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, outputs_per_block * lanes, 0));
  const int64_t blocks = divide_up(a.kept.count, outputs_per_block);
  const int64_t wave = std::max<int64_t>(int64_t{processors} * resident, 1);
  int64_t wanted = std::max<int64_t>((lanes > 1 ? 6 : 2) * wave / blocks, 1);
  while (lanes == 1 && 10 * divide_up(wanted * blocks, wave) * wave > 11 * wanted * blocks) {
    ++wanted; /* the last of so few waves was too empty */
  }
  plan.steps_per_part = std::max(divide_up(128, lanes * loads), divide_up(plan.steps, wanted));
  const int parts = static_cast<int>(divide_up(plan.steps, plan.steps_per_part));
  if (parts > 1) {
    plan.partial = backend->allocate(backend, parts * a.kept.count * sizeof(Tally<FORM>));
    if (!plan.partial) {
      return;
    }
  }
  launch(backend, kernel, dim3(blocks, parts), outputs_per_block * lanes, 0, plan);
  if (plan.partial) {
    launch_merge<FORM>(backend, plan, parts);
    backend->release(backend, plan.partial);
  }
}

constexpr void (*LAUNCH_FORM[])(whorl_backend *, const reduce_args &) = {
    launch_reduce<FORM_LINEAR>, launch_reduce<FORM_EXTREME>, launch_reduce<FORM_SQUARE>};

LAUNCHER_WITH_ARGS(reduce, LAUNCH_FORM[FORM_OF(a.reduction)](backend, a))

} // namespace
