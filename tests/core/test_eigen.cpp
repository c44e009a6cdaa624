// The Eigen header, beside Eigen's own arithmetic.
#include "check.h"

#include <whorl/eigen.h>

namespace {

using whorl::eigen::batch, whorl::eigen::flat, whorl::eigen::map, whorl::eigen::tensor;

static_assert(whorl::eigen::type_of<std::complex<double>>() == WHORL_FLOAT64);
static_assert(whorl::eigen::type_of<uint8_t>() == WHORL_UINT8 &&
              whorl::eigen::type_of<int16_t>() == WHORL_INT16);
static_assert(whorl::eigen::type_of<uint32_t>() == WHORL_UINT32 &&
              whorl::eigen::type_of<int64_t>() == WHORL_INT64);

template <class Call> bool throws(Call call) {
  try {
    call();
  } catch (const std::invalid_argument &) {
    return true;
  }
  return false;
}

void blocks_in_both_orders(whorl_context *context) {
  Eigen::MatrixXf by_columns = Eigen::MatrixXf::Random(37, 21), expected = by_columns;
  const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_rows =
      Eigen::MatrixXf::Random(40, 40);
  const whorl_tensor block = tensor(by_columns.block(2, 3, 30, 11));
  CHECK(block.data == &by_columns(2, 3));
  for (const whorl_tensor &operand : {tensor(by_rows.col(1).head(30)), flat(by_rows.col(2).head(11)),
                                      tensor(by_rows.topLeftCorner(11, 30).transpose())}) {
    CHECK_OK(context, whorl_broadcast(context, WHORL_ADD, &block, &operand, &block));
  }
  for (int i = 0; i < 30; ++i) {
    for (int j = 0; j < 11; ++j) {
      expected(2 + i, 3 + j) = expected(2 + i, 3 + j) + by_rows(i, 1) + by_rows(j, 2) + by_rows(j, i);
    }
  }
  CHECK(by_columns == expected);
  CHECK(map<float>(block) == expected.block(2, 3, 30, 11));

  float memory[22] = {};
  const whorl_tensor means = flat(Eigen::Map<Eigen::RowVectorXf, 0, Eigen::InnerStride<2>>(memory, 11));
  CHECK_OK(context, whorl_reduce(context, WHORL_REDUCE_MEAN, &block, nullptr, &means));
  CHECK(std::abs(memory[20] - expected.col(13).segment(2, 30).mean()) < 1e-6 && memory[1] == 0);
  CHECK(map<float>(means)(10, 0) == memory[20]);
  CHECK(throws([&] { map<double>(means); }) && throws([&] { map<float>(means, 1); }));
}

void arrays_of_matrices(whorl_context *context) {
  using Wide = Eigen::Matrix<std::complex<double>, 2, 3, Eigen::RowMajor>;
  std::vector<Wide> a(50);
  std::vector<Eigen::Matrix2cd> b(50);
  for (int point = 0; point < 50; ++point) {
    a[point].setRandom();
    b[point].setRandom();
  }
  std::vector<std::complex<double>> memory(300);
  for (const whorl_storage_order order : {WHORL_ROW_MAJOR, WHORL_COLUMN_MAJOR}) {
    const whorl_tensor left = batch(a), right = batch(b);
    const whorl_tensor result = {memory.data(), WHORL_FLOAT64, true, WHORL_ON_HOST, 3, {50, 3, 2}, order, {}};
    CHECK_OK(context, whorl_matrix_matrix(context, WHORL_ADJOINT_A, &left, &right, &result));
    for (int point = 0; point < 50; ++point) {
      const Eigen::Matrix<std::complex<double>, 3, 2> found = map<std::complex<double>>(result, point);
      CHECK(found.isApprox(a[point].adjoint() * b[point]));
    }
  }
}

void the_sparse_operator(whorl_context *context) {
  const Eigen::Matrix3Xd velocity = Eigen::Matrix3Xd::Random(3, 120);
  whorl_grid_spec shape{};
  whorl_flow_spec field{};
  for (int axis = 0; axis < 3; ++axis) {
    shape.points[axis] = 4 + axis;
    shape.spacing[axis] = 0.5;
  }
  field.parts[0] = {velocity.data(), WHORL_FLOAT64, 3, WHORL_ON_HOST};
  field.precision = WHORL_DOUBLE;
  whorl_grid *grid = nullptr;
  whorl_flow *flow = nullptr;
  whorl_operator *op = nullptr;
  whorl_csr csr;
  const whorl_operator_terms terms = whorl_operator_defaults();
  CHECK_OK(context, whorl_grid_create(context, &shape, &grid));
  CHECK_OK(context, whorl_flow_create(grid, &field, &flow));
  CHECK_OK(context, whorl_operator_create(grid, WHORL_DOUBLE, WHORL_CSR, &op));
  CHECK_OK(context, whorl_operator_refill(op, flow, &terms));
  CHECK_OK(context, whorl_operator_csr(op, &csr));

  CHECK(throws([&] { whorl::eigen::stiffness<float>(csr); }));
  CHECK(throws([&] { whorl::eigen::stiffness<double, int64_t>(csr); }));
  if (whorl_context_device(context) == WHORL_DEVICE_GPU) {
    CHECK(throws([&] { whorl::eigen::stiffness<double>(csr); }));
  } else {
    Eigen::VectorXcd psi = Eigen::VectorXcd::Random(120), applied(120);
    const whorl_field input = {{psi.data(), WHORL_FLOAT64, 2, WHORL_ON_HOST}, {}};
    CHECK_OK(context, whorl_operator_apply(op, 0, &input, {applied.data(), WHORL_ON_HOST}));
    const Eigen::VectorXcd product = whorl::eigen::stiffness<double>(csr) * psi;
    CHECK(product.isApprox(applied.cwiseProduct(whorl::eigen::mass<double>(csr))));
  }
  whorl_operator_destroy(op);
  whorl_flow_destroy(flow);
  whorl_grid_destroy(grid);
}

} // namespace

int main(int argc, char **argv) try {
  whorl_context *context = test_context(argc, argv);
  blocks_in_both_orders(context);
  arrays_of_matrices(context);
  the_sparse_operator(context);
  whorl_context_destroy(context);
} catch (const std::exception &error) {
  check_that(false, __FILE__, __LINE__, "an exception:", error.what());
}
