/* Passes Eigen's objects to Whorl, and maps Whorl's arrays back, without copying. For C++17 and Eigen 3.4.
 * The library does not depend on Eigen, and whorl.h does not include this header. */
#ifndef WHORL_EIGEN_H
#define WHORL_EIGEN_H

#include "algebra.h"
#include "operator.h"

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <complex>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace whorl::eigen {

/* The whorl_type of a real number, or of the parts of a complex one. */
template <class Scalar> constexpr whorl_type type_of() {
  using Real = typename Eigen::NumTraits<Scalar>::Real;
  static_assert(std::is_arithmetic_v<Real> && sizeof(Real) <= 8, "Whorl reads float, double and integers");
  if constexpr (std::is_floating_point_v<Real>) {
    return sizeof(Real) == 4 ? WHORL_FLOAT32 : WHORL_FLOAT64;
  } else {
    constexpr int doublings = sizeof(Real) == 8 ? 3 : sizeof(Real) / 2;
    return static_cast<whorl_type>(WHORL_INT8 + 2 * doublings + std::is_unsigned_v<Real>);
  }
}

namespace detail {

template <class Scalar>
whorl_tensor strided(const Scalar *data, whorl_location location,
                     std::initializer_list<std::pair<int64_t, int64_t>> axes) {
  whorl_tensor view{const_cast<Scalar *>(data),
                    type_of<Scalar>(),
                    Eigen::NumTraits<Scalar>::IsComplex != 0,
                    location,
                    0,
                    {},
                    WHORL_STRIDED,
                    {}};
  for (const auto &[extent, stride] : axes) {
    view.shape[view.rank] = extent;
    view.strides[view.rank++] = stride;
  }
  return view;
}

inline void require(bool holds, const char *message) {
  if (!holds) {
    throw std::invalid_argument(message);
  }
}

template <class Real> void require_on_host(const whorl_csr &csr) {
  require(!csr.stream,
          "The operator is on the GPU, where a sparse map cannot follow. Make it on a CPU context.");
  require(csr.value_type == type_of<Real>(), "The operator has another precision. Map it with that one.");
}

} // namespace detail

/* Of shape (rows, columns): a matrix, array, map, block or transpose in either storage order. A column vector
 * is thus repeated over columns, and a row vector over rows. As a batch of vectors, each row is a point. */
template <class Derived>
whorl_tensor tensor(const Eigen::DenseBase<Derived> &object, whorl_location location = WHORL_ON_HOST) {
  static_assert((Derived::Flags & Eigen::DirectAccessBit) != 0,
                "This expression has no memory. Evaluate it first.");
  const Derived &m = object.derived();
  return detail::strided(m.data(), location, {{m.rows(), m.rowStride()}, {m.cols(), m.colStride()}});
}

/* Of shape (size): a vector that all points share, or one number for each point. */
template <class Derived>
whorl_tensor flat(const Eigen::DenseBase<Derived> &object, whorl_location location = WHORL_ON_HOST) {
  static_assert(Derived::IsVectorAtCompileTime, "This is no vector. Use tensor().");
  const whorl_tensor m = tensor(object, location);
  return detail::strided(object.derived().data(), location, {{object.size(), m.strides[m.shape[0] == 1]}});
}

/* One fixed-size Eigen object for each point: of shape (count, size) for vectors, else (count, rows, columns).
 */
template <class Item>
whorl_tensor batch(const Item *items, int64_t count, whorl_location location = WHORL_ON_HOST) {
  static_assert(Item::SizeAtCompileTime > 0 && std::is_base_of_v<Eigen::PlainObjectBase<Item>, Item>,
                "The items must hold their entries, as Vector3f and Matrix4cd do.");
  using Scalar = typename Item::Scalar;
  constexpr int64_t rows = Item::RowsAtCompileTime, columns = Item::ColsAtCompileTime,
                    step = sizeof(Item) / sizeof(Scalar);
  const auto *data = reinterpret_cast<const Scalar *>(items);
  if constexpr (Item::IsVectorAtCompileTime) {
    return detail::strided(data, location, {{count, step}, {rows * columns, 1}});
  } else {
    return detail::strided(
        data, location,
        {{count, step}, {rows, Item::IsRowMajor ? columns : 1}, {columns, Item::IsRowMajor ? 1 : rows}});
  }
}

template <class Item, class Allocator> whorl_tensor batch(const std::vector<Item, Allocator> &items) {
  return batch(items.data(), static_cast<int64_t>(items.size()));
}

template <class Scalar>
using Map = Eigen::Map<Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>, Eigen::Unaligned,
                       Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

/* A tensor of one axis as a column, of two as a matrix, and of three as the matrix at `point`. A map of device
 * memory can be used only in a kernel. Throws std::invalid_argument if the tensor does not fit. */
template <class Scalar> Map<Scalar> map(const whorl_tensor &view, int64_t point = 0) {
  detail::require(view.type == type_of<Scalar>() &&
                      view.is_complex == (Eigen::NumTraits<Scalar>::IsComplex != 0),
                  "The tensor holds another type of number. Map it as that.");
  detail::require(view.rank >= 1 && view.rank <= 3 && point >= 0 &&
                      point < (view.rank == 3 ? view.shape[0] : 1),
                  "The tensor has no matrix at this point. Map one of 1 to 3 axes, within its first.");
  const int down = view.rank == 3;
  const int64_t rows = view.shape[down], columns = view.rank > 1 ? view.shape[down + 1] : 1;
  int64_t step = rows * columns, row_step = columns, column_step = 1;
  if (view.order == WHORL_STRIDED) {
    step = view.strides[0];
    row_step = view.strides[down];
    column_step = view.rank > 1 ? view.strides[down + 1] : 0;
  } else if (view.order == WHORL_COLUMN_MAJOR) {
    row_step = 1;
    column_step = rows;
  }
  return {static_cast<Scalar *>(view.data) + point * step, rows, columns, {column_step, row_step}};
}

/* K of an operator on a CPU context. The map shows each refill. After writing through it, call
 * whorl_operator_values_changed(). Index is int64_t for 64-bit storage. */
template <class Real, class Index = int32_t>
Eigen::Map<Eigen::SparseMatrix<std::complex<Real>, Eigen::RowMajor, Index>> stiffness(const whorl_csr &csr) {
  detail::require_on_host<Real>(csr);
  detail::require(csr.index_type == type_of<Index>(),
                  "The operator has indices of another width. Map it with those.");
  const auto indices = [](const void *data) { return static_cast<Index *>(const_cast<void *>(data)); };
  return {csr.rows,
          csr.rows,
          csr.entries,
          indices(csr.offsets),
          indices(csr.columns),
          static_cast<std::complex<Real> *>(csr.values)};
}

/* The diagonal of its M. */
template <class Real> Eigen::Map<const Eigen::VectorX<Real>> mass(const whorl_csr &csr) {
  detail::require_on_host<Real>(csr);
  return {static_cast<const Real *>(csr.mass), csr.rows};
}

} // namespace whorl::eigen

#endif
