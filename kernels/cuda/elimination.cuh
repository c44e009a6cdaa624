/* A team of 1 to 32 threads solves each system in shared memory, taking its rows in turn. */
#include "teams.cuh"

namespace {

struct EliminationPlan {
  eliminate_args a;
  EntryOrder a_order, b_order, out_order;
  int team, systems; /* threads for a system, a power of two; systems in a block */
  SharedStrides strides;
};

template <bool COMPLEX> struct System {
  real *entries;
  int n, width, pitch;
  int team, member;

  __device__ real *at(int row, int column) const { return entries + row * pitch + column * (1 + COMPLEX); }
  __device__ cplx get(int row, int column) const { return shared_number<COMPLEX>(at(row, column)); }
  __device__ void put(int row, int column, cplx z) const {
    if constexpr (COMPLEX) {
      *reinterpret_cast<cplx *>(at(row, column)) = z;
    } else {
      *at(row, column) = z.re;
    }
  }

  __device__ void conjugate_matrix() const {
    _Pragma("unroll 1") for (int i = member; i < n * n; i += team) {
      put(i / n, i % n, c_conj(get(i / n, i % n)));
    }
    __syncwarp();
  }

  __device__ void raise_pivot(int k) const {
    real best = -1;
    int pivot = k;
    _Pragma("unroll 1") for (int row = k + member; row < n; row += team) {
      const real merit = pivot_merit(COMPLEX, get(row, k));
      pivot = merit > best ? row : pivot;
      best = real_max(merit, best);
    }
    _Pragma("unroll 1") for (int apart = team / 2; apart > 0; apart /= 2) {
      const real merit = __shfl_xor_sync(~0U, best, apart);
      const int row = __shfl_xor_sync(~0U, pivot, apart);
      pivot = merit > best || (merit == best && row < pivot) ? row : pivot;
      best = real_max(merit, best);
    }
    __syncwarp();
    _Pragma("unroll 1") for (int column = member; column < width && pivot != k; column += team) {
      const cplx above = get(k, column);
      put(k, column, get(pivot, column));
      put(pivot, column, above);
    }
    __syncwarp();
  }

  /* Four loads go ahead of their stores, which the compiler cannot tell apart from them. */
  __device__ void clear_column(int k) const {
    _Pragma("unroll 1") for (int row = k + 1 + member; row < n; row += team) {
      const cplx factor = number_quotient(COMPLEX, get(row, k), get(k, k));
      put(row, k, factor);
      int column = k + 1;
      _Pragma("unroll 1") for (; column + 4 <= width; column += 4) {
        cplx left[4];
        UNROLL for (int j = 0; j < 4; ++j) {
          left[j] = less_product(COMPLEX, get(row, column + j), factor, get(k, column + j));
        }
        UNROLL for (int j = 0; j < 4; ++j) { put(row, column + j, left[j]); }
      }
      UNROLL for (int j = 0; j < 3; ++j) {
        if (column + j < width) {
          put(row, column + j, less_product(COMPLEX, get(row, column + j), factor, get(k, column + j)));
        }
      }
    }
    __syncwarp();
  }

  __device__ bool is_singular() const {
    bool noise = false;
    _Pragma("unroll 1") for (int k = member; k < n; k += team) {
      real subtracted = 0;
      _Pragma("unroll 2") for (int j = 0; j < k; ++j) {
        subtracted += number_size(COMPLEX, get(k, j)) * number_size(COMPLEX, get(j, k));
      }
      noise |= pivot_is_noise(number_size(COMPLEX, get(k, k)), subtracted);
    }
    const unsigned teammates = (~0U >> (32 - team)) << (threadIdx.x % 32 - member);
    return (__ballot_sync(~0U, noise) & teammates) != 0;
  }

  /* Leaves each unknown times its pivot. */
  __device__ void substitute_back() const {
    _Pragma("unroll 1") for (int k = n - 1; k > 0; --k) {
      _Pragma("unroll 1") for (int column = n; column < width; ++column) {
        const cplx x = number_quotient(COMPLEX, get(k, column), get(k, k));
        _Pragma("unroll 1") for (int row = member; row < k; row += team) {
          put(row, column, less_product(COMPLEX, get(row, column), get(row, k), x));
        }
      }
      __syncwarp();
    }
  }
};

template <bool COMPLEX>
__global__ void __launch_bounds__(BLOCK) solve_staged(const __grid_constant__ EliminationPlan plan) {
  extern __shared__ cplx shared_numbers[];
  real *shared = &shared_numbers->re;
  const eliminate_args &a = plan.a;
  const int64_t first = int64_t{blockIdx.x} * plan.systems;
  const int n = a.a.rows, points = static_cast<int>(min(int64_t{plan.systems}, a.count - first));
  stage_entries<COMPLEX>(a.a, plan.a_order, first, points, shared, plan.strides);
  stage_entries<COMPLEX>(a.b, plan.b_order, first, points, shared + n * plan.strides.column, plan.strides);
  await_staging();

  /* Spare teams keep in step on whatever their memory holds. */
  const int own = static_cast<int>(threadIdx.x) / plan.team,
            member = static_cast<int>(threadIdx.x) & (plan.team - 1);
  System<COMPLEX> system = {
      shared + own * plan.strides.point, n, n + a.b.columns, plan.strides.row, plan.team, member};
  if (COMPLEX && a.a.conjugate) {
    system.conjugate_matrix();
  }
  _Pragma("unroll 1") for (int k = 0; k + 1 < n; ++k) {
    system.raise_pivot(k);
    system.clear_column(k);
  }
  const bool singular = system.is_singular();
  system.substitute_back();
  __syncwarp();
  _Pragma("unroll 1") for (int k = member; k < n && singular; k += plan.team) {
    system.put(k, k, c_make(NAN, NAN));
  }
  const int singular_count = __syncthreads_count(singular && member == 0 && own < points);
  if (threadIdx.x == 0 && singular_count > 0) {
    atomicAdd(a.singular, static_cast<unsigned long long>(singular_count));
  }

  _Pragma("unroll 1") for (int index = threadIdx.x; index < plan.out_order.count(points); index += blockDim.x) {
    int row, column;
    const int point = plan.out_order.locate(index, row, column);
    system.entries = shared + point * plan.strides.point;
    put_number(COMPLEX, a.out.data + (first + point) * a.out.point_stride + entry_offset(&a.out, row, column),
               number_quotient(COMPLEX, system.get(row, n + column), system.get(row, row)));
  }
}

/* The smallest systems fit in one thread's registers, where rows are exchanged by selects. */
template <bool COMPLEX, int N>
__global__ void __launch_bounds__(BLOCK) solve_in_registers(const __grid_constant__ eliminate_args a) {
  const int64_t point = int64_t{blockIdx.x} * BLOCK + threadIdx.x;
  if (point >= a.count) {
    return;
  }
  cplx m[N][N + 1];
  UNROLL for (int i = 0; i < N; ++i) {
    UNROLL for (int j = 0; j < N; ++j) {
      const cplx z = number_at(COMPLEX, a.a.data + point * a.a.point_stride + entry_offset(&a.a, i, j));
      m[i][j] = a.a.conjugate ? c_conj(z) : z;
    }
    m[i][N] = number_at(COMPLEX, a.b.data + point * a.b.point_stride + i * a.b.row_stride);
  }
  bool singular = false;
  UNROLL for (int k = 0; k < N; ++k) {
    UNROLL for (int i = k + 1; i < N; ++i) {
      const bool larger = pivot_merit(COMPLEX, m[i][k]) > pivot_merit(COMPLEX, m[k][k]);
      UNROLL for (int j = 0; j <= N; ++j) {
        const cplx above = m[k][j];
        m[k][j] = larger ? m[i][j] : above;
        m[i][j] = larger ? above : m[i][j];
      }
    }
    real subtracted = 0;
    UNROLL for (int j = 0; j < k; ++j) {
      subtracted += number_size(COMPLEX, m[k][j]) * number_size(COMPLEX, m[j][k]);
    }
    singular |= pivot_is_noise(number_size(COMPLEX, m[k][k]), subtracted);
    UNROLL for (int i = k + 1; i < N; ++i) {
      m[i][k] = number_quotient(COMPLEX, m[i][k], m[k][k]);
      UNROLL for (int j = k + 1; j <= N; ++j) { m[i][j] = less_product(COMPLEX, m[i][j], m[i][k], m[k][j]); }
    }
  }
  UNROLL for (int k = N - 1; k >= 0; --k) {
    const cplx x = singular ? c_make(NAN, NAN) : number_quotient(COMPLEX, m[k][N], m[k][k]);
    put_number(COMPLEX, a.out.data + point * a.out.point_stride + k * a.out.row_stride, x);
    UNROLL for (int i = 0; i < k; ++i) { m[i][N] = less_product(COMPLEX, m[i][N], m[i][k], x); }
  }
  if (singular) {
    atomicAdd(a.singular, 1ULL);
  }
}

void launch_elimination(whorl_backend *backend, const eliminate_args &a) {
  void (*const smallest[2][5])(eliminate_args) = {
      {nullptr, nullptr, solve_in_registers<false, 2>, solve_in_registers<false, 3>,
       solve_in_registers<false, 4>},
      {nullptr, nullptr, solve_in_registers<true, 2>, solve_in_registers<true, 3>, nullptr}};
  if (a.b.columns == 1 && a.a.rows <= 4 && smallest[a.is_complex][a.a.rows]) {
    launch(backend, smallest[a.is_complex][a.a.rows], divide_up(a.count, BLOCK), BLOCK, 0, a);
    return;
  }
  if (!a.is_complex && a.a.rows >= 6) { /* complex rows crowd the registers */
    launch_teams(backend, a);
    return;
  }
  const int width = 1 + a.is_complex, pitch = (a.a.rows + a.b.columns) | 1;
  int team = 1; /* small teams idle least; large ones leave room for more warps */
  while (team < 32 && a.a.rows * pitch * width * sizeof(real) > size_t{300} * team) {
    team *= 2;
  }
  /* With an odd pitch, and an odd multiple of the team's size for each system, a warp's reads hit different
   * banks. */
  const int size = (static_cast<int>(divide_up(a.a.rows * pitch, team)) | 1) * team * width;
  int systems = 128 / team;
  while (systems * size > SHARED_REALS / 2 && systems * team > 32) {
    systems /= 2;
  }
  const EliminationPlan plan = {
      a,       EntryOrder(a.a, width),      EntryOrder(a.b, width), EntryOrder(a.out, width), team,
      systems, {size, pitch * width, width}};
  launch(backend, a.is_complex ? solve_staged<true> : solve_staged<false>, divide_up(a.count, systems),
         systems * team, systems * size * sizeof(real), plan);
}

LAUNCHER_WITH_ARGS(eliminate, launch_elimination(backend, a))

} // namespace
