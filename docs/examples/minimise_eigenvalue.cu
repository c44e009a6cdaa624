// Minimises lambda(A) + (STIFFNESS / 2) * integral |A - A0|^2 over a vector field A, where lambda is the lowest
// eigenvalue of its connection Laplacian. At each step our own kernel refills Whorl's CSR values in place, and
// the solver starts from the last mode. The field, the matrix and the mode never leave the device.
//
//   nvcc minimise_eigenvalue.cu $(pkg-config --cflags --libs whorl) && ./a.out GPU
//
// It also runs on the CPU, and compiles as plain C++.
#include <whorl/whorl.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

namespace {

constexpr int CELLS = 32, STEPS = 12;
constexpr float SPACING = 1.0F / CELLS, FIELD = 12, STIFFNESS = 1, STEP = 0.1F;

struct Complex {
  float re, im;
};

struct State {
  whorl_csr csr;
  float *a; // x, y and z at each node
  Complex *psi;

  // Where a row's entry for a neighbour lies in the columns and the values; -1 if there is none.
  ANYWHERE int entry(int64_t row, int neighbour) const {
    const int8_t slot = csr.slots[WHORL_SLOTS * row + neighbour];
    return slot < 0 ? -1 : static_cast<const int32_t *>(csr.offsets)[row] + slot;
  }
  ANYWHERE int64_t column(int entry) const { return static_cast<const int32_t *>(csr.columns)[entry]; }
  ANYWHERE Complex &value(int entry) const { return static_cast<Complex *>(csr.values)[entry]; }
};

// A0, whose curl is FIELD along z.
ANYWHERE float applied(int64_t row, int axis) {
  const int64_t across = axis == 0 ? row / CELLS % CELLS : row % CELLS;
  const float position = (static_cast<float>(across) + 0.5F) * SPACING - 0.5F;
  return axis == 2 ? 0 : (axis == 0 ? -FIELD : FIELD) * position / 2;
}

struct Start : State {
  ANYWHERE void operator()(int64_t row) const {
    for (int axis = 0; axis < 3; ++axis) {
      a[3 * row + axis] = applied(row, axis);
    }
  }
};

// K_ij = -w exp(-i t_ij). Between cubic cells the weight w is the spacing.
struct Fill : State {
  ANYWHERE void operator()(int64_t row) const {
    float diagonal = 0;
    for (int neighbour = WHORL_X_DOWN; neighbour <= WHORL_Z_UP; ++neighbour) {
      if (const int at = entry(row, neighbour); at >= 0) {
        const int axis = neighbour / 2;
        const float step = neighbour % 2 ? SPACING : -SPACING;
        const float angle = (a[3 * row + axis] + a[3 * column(at) + axis]) / 2 * step;
        value(at) = {-SPACING * cosf(angle), SPACING * sinf(angle)};
        diagonal += SPACING;
      }
    }
    value(entry(row, WHORL_SELF)) = {diagonal, 0};
  }
};

// d lambda / d t_ij = 2 Im(conj(psi_i) K_ij psi_j).
struct Descend : State {
  ANYWHERE void operator()(int64_t row) const {
    for (int axis = 0; axis < 3; ++axis) {
      float gradient = STIFFNESS * (a[3 * row + axis] - applied(row, axis));
      for (int up = 0; up < 2; ++up) {
        if (const int at = entry(row, 2 * axis + up); at >= 0) {
          const Complex k = value(at), p = psi[row], q = psi[column(at)];
          const float current = p.re * (k.re * q.im + k.im * q.re) - p.im * (k.re * q.re - k.im * q.im);
          gradient += current * (up ? SPACING : -SPACING) / static_cast<const float *>(csr.mass)[row];
        }
      }
      a[3 * row + axis] -= STEP * gradient;
    }
  }
};

constexpr int64_t ROWS = int64_t{CELLS} * CELLS * CELLS;

#ifdef __CUDACC__
template <class Work> __global__ void each_row(Work work) {
  if (const int64_t row = blockIdx.x * blockDim.x + threadIdx.x; row < ROWS) {
    work(row);
  }
}
#endif

// On Whorl's stream, our kernels and its own run in order.
template <class Work> void run([[maybe_unused]] whorl_context *context, const Work &work) {
#ifdef __CUDACC__
  if (whorl_context_device(context) == WHORL_DEVICE_GPU) {
    each_row<<<(ROWS + 255) / 256, 256, 0, static_cast<cudaStream_t>(whorl_context_stream(context))>>>(work);
    return;
  }
#endif
  for (int64_t row = 0; row < ROWS; ++row) {
    work(row);
  }
}

} // namespace

int main(int argc, char **argv) {
  whorl_context *context = nullptr;
  const auto check = [&context](whorl_status status) {
    if (status != WHORL_OK) {
      (void)fprintf(stderr, "%s\n", whorl_message(context));
      _Exit(status == WHORL_NO_DEVICE ? 77 : 1);
    }
  };
  const bool gpu = argc > 1 && strcmp(argv[1], "GPU") == 0;
  check(whorl_context_create(gpu ? WHORL_DEVICE_GPU : WHORL_DEVICE_CPU, 0, &context));

  whorl_grid_spec box{};
  box.centering = WHORL_AT_CELLS;
  for (int axis = 0; axis < 3; ++axis) {
    box.points[axis] = CELLS + 1;
    box.spacing[axis] = SPACING;
  }
  whorl_grid *grid = nullptr;
  check(whorl_grid_create(context, &box, &grid));
  State state{};
  check(whorl_device_allocate(context, 3 * ROWS * sizeof(float), reinterpret_cast<void **>(&state.a)));
  check(whorl_device_allocate(context, ROWS * sizeof(Complex), reinterpret_cast<void **>(&state.psi)));
  run(context, Start{state});

  // The pattern is built once. One refill by Whorl sets the masses.
  whorl_operator *op = nullptr;
  check(whorl_operator_create(grid, WHORL_SINGLE, WHORL_CSR, &op));
  whorl_flow_spec vectors{};
  vectors.parts[0] = {state.a, WHORL_FLOAT32, 3, WHORL_ON_DEVICE};
  whorl_flow *flow = nullptr;
  check(whorl_flow_create(grid, &vectors, &flow));
  const whorl_operator_terms terms = whorl_operator_defaults();
  check(whorl_operator_refill(op, flow, &terms));
  whorl_flow_destroy(flow);
  check(whorl_operator_csr(op, &state.csr));

  whorl_eigen_options options{};
  options.count = 1;
  const whorl_field_buffer mode{state.psi, WHORL_ON_DEVICE};
  double previous = INFINITY;
  bool falls = true;
  for (int step = 0; step <= STEPS; ++step) {
    whorl_spectrum found;
    check(whorl_operator_eigenmodes(op, &options, &mode, &found));
    printf("step %2d: lambda = %.6f after %d iterations\n", step, found.eigenvalues[0],
           found.convergence.iterations);
    falls = falls && found.convergence.converged && found.eigenvalues[0] < previous;
    previous = found.eigenvalues[0];

    run(context, Descend{state});
    run(context, Fill{state});
    whorl_operator_values_changed(op);
    options.warm_start = true;
  }

  whorl_operator_destroy(op);
  whorl_device_free(context, state.a);
  whorl_device_free(context, state.psi);
  whorl_grid_destroy(grid);
  whorl_context_destroy(context);
  return falls ? 0 : 1;
}
