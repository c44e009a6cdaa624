// Eigen's types inside a CUDA kernel, on Whorl's device buffers and stream. The kernel rotates vectors,
// and Whorl solves for the originals.
#include <whorl/eigen.h>

#include <cstdio>
#include <memory>

namespace {

using Eigen::Matrix3f;
using Eigen::Vector3f;

__host__ __device__ Vector3f original(int point) { return {1.0F, static_cast<float>(point % 7), -2.0F}; }

__global__ void rotate(Matrix3f *rotations, Vector3f *vectors, int count) {
  const int point = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (point < count) {
    const float cosine = cosf(0.01F * static_cast<float>(point)),
                sine = sinf(0.01F * static_cast<float>(point));
    rotations[point] << cosine, -sine, 0, sine, cosine, 0, 0, 0, 1;
    vectors[point] = rotations[point] * original(point);
  }
}

void check(whorl_context *context, whorl_status status) {
  if (status != WHORL_OK) {
    throw std::runtime_error(whorl_message(context));
  }
}

template <class Item> std::shared_ptr<Item> allocate(whorl_context *context, int count) {
  void *buffer = nullptr;
  check(context, whorl_device_allocate(context, count * sizeof(Item), &buffer));
  return {static_cast<Item *>(buffer), [context](Item *items) { whorl_device_free(context, items); }};
}

float largest_error(whorl_context *context, int count) {
  const auto rotations = allocate<Matrix3f>(context, count);
  const auto vectors = allocate<Vector3f>(context, count);
  auto *stream = static_cast<cudaStream_t>(whorl_context_stream(context));
  rotate<<<(count + 255) / 256, 256, 0, stream>>>(rotations.get(), vectors.get(), count);

  std::vector<Vector3f> found(count);
  const whorl_tensor a = whorl::eigen::batch(rotations.get(), count, WHORL_ON_DEVICE);
  const whorl_tensor b = whorl::eigen::batch(vectors.get(), count, WHORL_ON_DEVICE);
  const whorl_tensor x = whorl::eigen::batch(found);
  check(context, whorl_solve_vector(context, 0, &a, &b, &x, nullptr));

  Eigen::VectorXf errors(count);
  for (int point = 0; point < count; ++point) {
    errors[point] = (found[point] - original(point)).norm();
  }
  return errors.maxCoeff<Eigen::PropagateNaN>();
}

} // namespace

int main() try {
  whorl_context *context = nullptr;
  const whorl_status status = whorl_context_create(WHORL_DEVICE_GPU, 0, &context);
  const std::unique_ptr<whorl_context, void (*)(whorl_context *)> owner(context, whorl_context_destroy);
  if (status == WHORL_NO_DEVICE) {
    std::puts(whorl_message(context));
    return 77;
  }
  check(context, status);
  const float error = largest_error(context, 100003);
  std::printf("The largest error is %g.\n", error);
  return error < 1e-5F ? 0 : 1;
} catch (const std::exception &error) {
  std::puts(error.what());
  return 1;
}
