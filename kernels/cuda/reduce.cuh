/* Each thread keeps one tally. Threads lie in the order of memory: first across the `columns` outputs
 * inside the innermost reduced loop, then in `lanes` along that loop, then across further outputs. */
#include "divisor.cuh"

#include <climits>

namespace {

struct ReducePlan {
  reduce_args a;
  Divisor columns, lanes;
  int outputs_per_block;
  int64_t inner_steps, steps; /* of lanes x LOADS indices: in the innermost reduced loop, and in all */
  int64_t steps_per_part;     /* blockIdx.y counts the parts */
  tally *partial;             /* parts x outputs, if there are several parts */
};

/* In flight for each thread. */
template <bool WEIGHTED> constexpr int LOADS = (WEIGHTED ? 32 : 64) / sizeof(real);
constexpr int FEW_LOADS = 4;

/* Adds up to COUNT entries from `index`, `lanes` apart, of the `left` that remain; INT_MAX for all. */
template <int FORM, bool WEIGHTED, int COUNT>
__device__ void absorb_step(const reduce_args &a, const nest_place &at, int64_t index, int lanes, int left,
                            double origin, tally &total) {
  const nest_loop &along = a.reduced.loop[0];
  const real *x = a.a + at.offset[ARRAY_A] + index * along.stride[ARRAY_A];
  real values[COUNT];
  UNROLL for (int k = 0; k < COUNT; ++k, x += lanes * along.stride[ARRAY_A]) {
    values[k] = left == INT_MAX || k * lanes < left ? __ldg(x) : NAN;
  }
  double weights[COUNT];
  UNROLL for (int k = 0; k < COUNT; ++k) {
    weights[k] = 1;
    if (WEIGHTED && (left == INT_MAX || k * lanes < left)) {
      const int64_t own = index + k * lanes;
      weights[k] *= along.weight ? __ldg(along.weight + own) : 1;
      weights[k] *= a.weights ? __ldg(a.weights + at.offset[ARRAY_B] + own * along.stride[ARRAY_B]) : 1.0;
    }
  }
  UNROLL for (int k = 0; k < COUNT; ++k) {
    absorb(FORM, false, values[k], weights[k], origin, &total.value, &total.weight);
  }
}

/* Without WEIGHTED, only the outer reduced loops have weights. */
template <int FORM, bool WEIGHTED>
__device__ tally absorb_part(const ReducePlan &plan, const nest_place &start, int lane, double origin) {
  const reduce_args &a = plan.a;
  const int lanes = static_cast<int>(plan.lanes.value), reach = lanes * LOADS<WEIGHTED>;
  const int64_t first = blockIdx.y * plan.steps_per_part, extent = a.reduced.loop[0].extent;
  int64_t steps = min(plan.steps_per_part, plan.steps - first);
  int64_t outer = first > 0 ? first / plan.inner_steps : 0, index = (first - outer * plan.inner_steps) * reach;
  tally total = {empty_value(FORM), 0};
  for (; steps > 0; ++outer, index = 0) {
    nest_place at = nest_locate(&a.reduced, 1, outer);
    at.offset[ARRAY_A] += start.offset[ARRAY_A];
    at.offset[ARRAY_B] += start.offset[ARRAY_B];
    tally row = {empty_value(FORM), 0};
    for (; index < extent && steps > 0; index += reach, --steps) {
      const int left = static_cast<int>(min(extent - index, int64_t{reach}));
      if (left == reach) { /* with nothing to test, every load is issued at once */
        absorb_step<FORM, WEIGHTED, LOADS<WEIGHTED>>(a, at, index + lane, lanes, INT_MAX, origin, row);
      } else if (left > FEW_LOADS * lanes) {
        absorb_step<FORM, WEIGHTED, LOADS<WEIGHTED>>(a, at, index + lane, lanes, left - lane, origin, row);
      } else {
        absorb_step<FORM, WEIGHTED, FEW_LOADS>(a, at, index + lane, lanes, left - lane, origin, row);
      }
    }
    total = merge_row(FORM, total, row, at.weight);
  }
  return total;
}

template <int FORM, bool WEIGHTED>
__global__ void __launch_bounds__(2 * BLOCK, 2) reduce_blocks(const __grid_constant__ ReducePlan plan) {
  __shared__ tally tallies[BLOCK];
  const reduce_args &a = plan.a;
  unsigned group = threadIdx.x;
  const unsigned column = plan.columns.split(group), lane = plan.lanes.split(group);
  const int64_t output = int64_t{blockIdx.x} * plan.outputs_per_block + group * plan.columns.value + column;
  const bool active = output < a.kept.count;
  const nest_place start = nest_locate(&a.kept, 0, active ? output : 0);
  tally total = {};
  if (active) {
    total = absorb_part<FORM, WEIGHTED>(plan, start, lane, FORM == FORM_LINEAR ? 0 : origin_of(&a, output));
  }
  for (unsigned half = plan.lanes.value / 2; half > 0; half /= 2) {
    if (lane >= half && lane < 2 * half) {
      tallies[threadIdx.x] = total;
    }
    __syncthreads();
    if (lane < half) {
      total = merge_tallies(FORM, total, tallies[threadIdx.x + half * plan.columns.value]);
    }
  }
  if (active && lane == 0 && plan.partial) {
    plan.partial[blockIdx.y * a.kept.count + output] = total;
  } else if (active && lane == 0) {
    write_reduction(&a, output, start.offset[ARRAY_OUT], total);
  }
}

/* threadIdx.x runs across outputs, and threadIdx.y, a power of two, across their parts. */
__global__ void __launch_bounds__(4 * BLOCK) merge_parts(const __grid_constant__ ReducePlan plan, int parts) {
  __shared__ tally tallies[4 * BLOCK];
  const reduce_args &a = plan.a;
  const int form = FORM_OF(a.reduction), own = threadIdx.y * blockDim.x + threadIdx.x;
  const int64_t output = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  tally total = {empty_value(form), 0};
  for (int part = threadIdx.y; part < parts && output < a.kept.count; part += blockDim.y) {
    total = merge_tallies(form, total, plan.partial[part * a.kept.count + output]);
  }
  for (unsigned half = blockDim.y / 2; half > 0; half /= 2) {
    tallies[own] = total;
    __syncthreads();
    if (threadIdx.y < half) {
      total = merge_tallies(form, total, tallies[own + half * blockDim.x]);
    }
    __syncthreads();
  }
  if (threadIdx.y == 0 && output < a.kept.count) {
    write_reduction(&a, output, nest_locate(&a.kept, 0, output).offset[ARRAY_OUT], total);
  }
}

void launch_merge(whorl_backend *backend, const ReducePlan &plan, int parts) {
  int deep = 1;
  while (deep < 4 * BLOCK && 8 * deep < parts) {
    deep *= 2;
  }
  const int wide = std::max(BLOCK / deep, 1);
  launch(backend, merge_parts, divide_up(plan.a.kept.count, wide), dim3(wide, deep), 0, plan, parts);
}

void launch_reduce(whorl_backend *backend, const reduce_args &a) {
  const nest_loop &along = a.reduced.loop[0];
  const bool weighted = a.weights || along.weight;
  const int loads = weighted ? LOADS<true> : LOADS<false>;
  int64_t columns = 1, lanes = 1;
  for (int level = 0; level < a.kept.depth; ++level) {
    const nest_loop &kept = a.kept.loop[level];
    columns *= std::abs(kept.stride[ARRAY_A]) < std::abs(along.stride[ARRAY_A]) ? kept.extent : 1;
  }
  /* Enough lanes to read 16 bytes, and more while each has four steps, or one and further rows. */
  const int64_t per_lane = a.reduced.depth > 1 ? loads : 4 * loads;
  while (2 * lanes * columns <= BLOCK &&
         2 * lanes * (lanes * columns * sizeof(real) < 16 ? FEW_LOADS : per_lane) <= along.extent) {
    lanes *= 2;
  }
  /* A block takes several rows of columns, or an equal piece of one. */
  const bool in_pieces = lanes == 1 && columns > BLOCK;
  const int64_t piece = divide_up(columns, divide_up(columns, 2 * BLOCK));
  columns = lanes > 1 ? columns : 1;
  const int outputs_per_block = static_cast<int>(in_pieces ? piece : BLOCK / (lanes * columns) * columns);
  ReducePlan plan = {a, Divisor(columns), Divisor(lanes), outputs_per_block, 0, 0, 0, nullptr};
  plan.inner_steps = divide_up(along.extent, lanes * loads);
  plan.steps = plan.inner_steps * (a.reduced.count / along.extent);

  void (*const kernels[][2])(ReducePlan) = {
      {reduce_blocks<FORM_LINEAR, false>, reduce_blocks<FORM_LINEAR, true>},
      {reduce_blocks<FORM_EXTREME, false>, reduce_blocks<FORM_EXTREME, true>},
      {reduce_blocks<FORM_SQUARE, false>, reduce_blocks<FORM_SQUARE, true>}};
  const auto kernel = kernels[FORM_OF(a.reduction)][weighted];

  /* Few outputs are shared among parts, which fill the GPU a whole number of times: few, if their
   * tallies are many. */
  int processors = 1, resident = 1;
  cuda_ok(backend,
          cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, cuda_of(backend)->ordinal));
  enter_device(backend);
  cuda_ok(backend,
          cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, outputs_per_block * lanes, 0));
  const int64_t blocks = divide_up(a.kept.count, outputs_per_block);
  const int64_t wanted = std::max<int64_t>(int64_t{lanes > 1 ? 6 : 2} * processors * resident / blocks, 1);
  plan.steps_per_part = std::max(divide_up(128, lanes * loads), divide_up(plan.steps, wanted));
  const int parts = static_cast<int>(divide_up(plan.steps, plan.steps_per_part));
  if (parts > 1) {
    plan.partial = static_cast<tally *>(backend->allocate(backend, parts * a.kept.count * sizeof(tally)));
    if (!plan.partial) {
      return;
    }
  }
  launch(backend, kernel, dim3(blocks, parts), outputs_per_block * lanes, 0, plan);
  if (plan.partial) {
    launch_merge(backend, plan, parts);
    backend->release(backend, plan.partial);
  }
}

LAUNCHER_WITH_ARGS(reduce, launch_reduce(backend, a))

} // namespace
