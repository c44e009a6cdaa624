// Centres a cloud of points and rotates it, in Eigen's own storage.
#include <whorl/eigen.h>

#include <Eigen/Geometry>

#include <cstdio>

int main() {
  using whorl::eigen::batch, whorl::eigen::flat, whorl::eigen::tensor;

  std::vector<Eigen::Vector3f> points = {{1, 2, 3}, {3, 2, 1}, {2, 5, 2}};
  const Eigen::Matrix3f rotation(Eigen::AngleAxisf(EIGEN_PI / 2, Eigen::Vector3f::UnitZ()));
  Eigen::Vector3f centre;
  const whorl_tensor cloud = batch(points), mean = flat(centre), matrix = tensor(rotation);

  whorl_context *context = nullptr;
  const bool failed = whorl_context_create(WHORL_DEVICE_AUTO, 0, &context) ||
                      whorl_reduce(context, WHORL_REDUCE_MEAN, &cloud, nullptr, &mean) ||
                      whorl_broadcast(context, WHORL_SUBTRACT, &cloud, &mean, &cloud) ||
                      whorl_matrix_vector(context, 0, &matrix, &cloud, &cloud);
  if (failed) {
    std::puts(whorl_message(context));
  }
  whorl_context_destroy(context);
  std::printf("The first point is now (%g, %g, %g).\n", points[0].x(), points[0].y(), points[0].z());
  return !failed && points[0].isApprox(Eigen::Vector3f(1, -1, 1)) ? 0 : 1;
}
