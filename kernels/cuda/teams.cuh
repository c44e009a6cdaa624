/* Solves real systems of middling size, which a team of threads factors in its registers. Rows are never
 * exchanged: each returns to its place in shared memory when it becomes the pivot's, and the team reads it
 * there. */
#ifndef WHORL_KERNELS_CUDA_TEAMS_CUH
#define WHORL_KERNELS_CUDA_TEAMS_CUH

#include "staging.cuh"

namespace {

struct TeamPlan {
  eliminate_args a;
  EntryOrder order;
  bool in_packs;
  Divisor packs_per_row;
  SharedStrides strides;
};

/* For up to TEAM x ROWS unknowns. A member holds the rows `member`, `member` + TEAM and so on. */
template <int TEAM, int ROWS> struct Team {
  static constexpr int PACKS = divide_up(TEAM * ROWS, PACK);

  real *entries;
  int n, pitch, member;
  int source[ROWS]; /* the rows of the matrix that became the member's rows of the factors */

  __device__ int own(int r) const { return r * TEAM + member; }
  __device__ Pack *packs(int row) const { return reinterpret_cast<Pack *>(entries + row * pitch); }
  __device__ real get(int row, int column) const { return entries[row * pitch + column]; }
  /* A bit for each member. */
  __device__ unsigned vote(bool yes) const {
    return __ballot_sync(~0U, yes) >> (threadIdx.x % 32 - member) & ~0U >> (32 - TEAM);
  }

  __device__ int choose_pivot(const Pack (&rows)[ROWS][PACKS], const bool (&live)[ROWS], int e) const {
    real best = -1;
    int row = 0;
    UNROLL for (int r = 0; r < ROWS; ++r) {
      const real merit = live[r] ? pivot_merit(false, c_make(rows[r][0].value[e], 0)) : -1;
      row = merit > best ? own(r) : row;
      best = fmax(merit, best);
    }
    real most = best;
    UNROLL for (int apart = TEAM / 2; apart > 0; apart /= 2) {
      most = fmax(most, __shfl_xor_sync(~0U, most, apart));
    }
    const int winner = __ffs(static_cast<int>(vote(best == most))) - 1;
    return ROWS == 1 ? winner : __shfl_sync(~0U, row, winner, TEAM);
  }

  /* Clears entry `e` of the first pack, of the `left` that remain. The registers move down a pack as each is
   * finished, so that the loop over packs need not be unrolled. */
  __device__ void clear_column(Pack (&rows)[ROWS][PACKS], const bool (&live)[ROWS], int pivot, int done,
                               int left, int e) const {
    Pack *top = packs(pivot) + done;
    UNROLL for (int p = 0; p < PACKS; ++p) {
      if (p > 0 && p >= left) {
        break;
      }
      UNROLL for (int r = 0; r < ROWS; ++r) {
        if (own(r) == pivot) {
          top[p] = rows[r][p];
        }
      }
    }
    __syncwarp();
    const bool ends_pack = e == PACK - 1;
    real factors[ROWS];
    UNROLL for (int p = 0; p < PACKS; ++p) {
      if (p > 0 && p >= left) {
        break;
      }
      const Pack above = top[p];
      UNROLL for (int r = 0; r < ROWS; ++r) {
        Pack pack = rows[r][p];
        if (p == 0) { /* a spent row holds zeros, which divide slowly */
          pack.value[e] = factors[r] = (live[r] ? pack.value[e] : above.value[e]) / above.value[e];
        }
        UNROLL for (int j = p == 0 ? e + 1 : 0; j < PACK; ++j) { pack.value[j] -= factors[r] * above.value[j]; }
        if (p > 0 || !ends_pack) {
          rows[r][p - ends_pack] = pack;
        } else if (live[r]) {
          packs(own(r))[done] = pack;
        }
      }
    }
  }

  __device__ void factor() {
    Pack rows[ROWS][PACKS];
    bool live[ROWS];
    const int count = (n + PACK - 1) / PACK;
    UNROLL for (int r = 0; r < ROWS; ++r) {
      live[r] = own(r) < n;
      UNROLL for (int p = 0; p < PACKS; ++p) { rows[r][p] = packs(min(own(r), n - 1))[min(p, count - 1)]; }
    }
    __syncwarp();
    _Pragma("unroll 1") for (int done = 0; done < count; ++done) {
      UNROLL for (int e = 0; e < PACK; ++e) {
        if (done * PACK + e == n) {
          return;
        }
        const int pivot = choose_pivot(rows, live, e);
        UNROLL for (int r = 0; r < ROWS; ++r) {
          source[r] = own(r) == done * PACK + e ? pivot : source[r];
          live[r] &= own(r) != pivot;
        }
        clear_column(rows, live, pivot, done, count - done, e);
      }
    }
  }

  /* Applies the inverse of the lower factor. With `tests`, it also tells whether the matrix is singular. */
  __device__ bool substitute_forward(real (&x)[ROWS], bool tests) const {
    real subtracted[ROWS] = {};
    UNROLL for (int q = 0; q < ROWS; ++q) {
      _Pragma("unroll 2") for (int from = 0; from < min(TEAM, n - 1 - q * TEAM); ++from) {
        const real known = __shfl_sync(~0U, x[q], from, TEAM);
        const int above = tests ? __shfl_sync(~0U, source[q], from, TEAM) : 0;
        UNROLL for (int r = q; r < ROWS; ++r) {
          const real factor = get(source[r], q * TEAM + from),
                     upper = tests ? get(above, min(own(r), n - 1)) : 0;
          if (r > q || member > from) {
            x[r] -= factor * known;
            subtracted[r] += real_abs(factor) * real_abs(upper);
          }
        }
      }
    }
    bool noise = false;
    UNROLL for (int r = 0; r < ROWS; ++r) {
      noise |= tests && own(r) < n && pivot_is_noise(real_abs(get(source[r], own(r))), subtracted[r]);
    }
    return vote(noise) != 0;
  }

  __device__ void substitute_back(real (&x)[ROWS]) const {
    UNROLL for (int q = ROWS - 1; q >= 0; --q) {
      const real pivot = get(source[q], min(own(q), n - 1));
      _Pragma("unroll 1") for (int from = min(TEAM, n - q * TEAM) - 1; from >= 0; --from) {
        const real known = __shfl_sync(~0U, x[q] / pivot, from, TEAM);
        UNROLL for (int r = 0; r <= q; ++r) {
          const real less = x[r] - get(source[r], q * TEAM + from) * known;
          x[r] = r < q || member < from ? less : member == from ? known : x[r];
        }
      }
    }
  }
};

template <int TEAM, int ROWS>
__global__ void __launch_bounds__(BLOCK / 2) solve_in_teams(const __grid_constant__ TeamPlan plan) {
  extern __shared__ Pack shared_packs[];
  real *shared = shared_packs->value;
  const eliminate_args &a = plan.a;
  const int n = a.a.rows, systems = static_cast<int>(blockDim.x / TEAM);
  const int64_t first = int64_t{blockIdx.x} * systems;
  const int points = static_cast<int>(min(int64_t{systems}, a.count - first));
  if (plan.in_packs) {
    stage_packs(a.a.data + first * a.a.point_stride, points * n * n, plan.packs_per_row, shared);
  } else {
    stage_entries<false>(a.a, plan.order, first, points, shared, plan.strides);
  }
  await_staging();

  /* Spare teams keep in step on whatever their memory holds. */
  const int own = static_cast<int>(threadIdx.x / TEAM), member = static_cast<int>(threadIdx.x % TEAM);
  const int64_t point = first + min(own, points - 1);
  Team<TEAM, ROWS> team = {shared + own * plan.strides.point, n, plan.strides.row, member, {}};
  team.factor();
  bool singular = false;
  _Pragma("unroll 1") for (int column = 0; column < a.b.columns; ++column) {
    const real *b = a.b.data + point * a.b.point_stride + column * a.b.column_stride;
    real *out = a.out.data + point * a.out.point_stride + column * a.out.column_stride;
    real x[ROWS];
    UNROLL for (int r = 0; r < ROWS; ++r) { x[r] = b[team.source[r] * a.b.row_stride]; }
    singular |= team.substitute_forward(x, column == 0);
    team.substitute_back(x);
    UNROLL for (int r = 0; r < ROWS; ++r) {
      if (own < points && team.own(r) < n) {
        out[team.own(r) * a.out.row_stride] = singular ? NAN : x[r];
      }
    }
  }
  if (singular && member == 0 && own < points) {
    atomicAdd(a.singular, 1ULL);
  }
}

void launch_teams(whorl_backend *backend, const eliminate_args &a) {
  const struct {
    int most, team;
    void (*kernel)(TeamPlan);
  } shapes[] = {{6, 2, solve_in_teams<2, 3>},  {8, 4, solve_in_teams<4, 2>},  {12, 4, solve_in_teams<4, 3>},
                {16, 8, solve_in_teams<8, 2>}, {24, 8, solve_in_teams<8, 3>}, {32, 32, solve_in_teams<32, 1>}};
  const int n = a.a.rows, packs = static_cast<int>(divide_up(n, PACK));
  const auto *shape = shapes;
  while (shape->most < n) {
    ++shape;
  }
  const int pitch = (packs | 1) * PACK; /* so that a warp's rows start in different banks */
  int systems = BLOCK / 2 / shape->team;
  while (systems * n * pitch > SHARED_REALS / 2 && systems * shape->team > 32) {
    systems /= 2;
  }
  const EntryOrder order(a.a, 1);
  const bool in_packs = order.contiguous && !order.down_columns && a.a.point_stride && n % PACK == 0 &&
                        reinterpret_cast<uintptr_t>(a.a.data) % sizeof(Pack) == 0;
  const TeamPlan plan = {a, order, in_packs, Divisor(packs % 2 ? SHARED_REALS : packs), {n * pitch, pitch, 1}};
  launch(backend, shape->kernel, divide_up(a.count, systems), systems * shape->team,
         systems * n * pitch * sizeof(real), plan);
}

} // namespace

#endif
