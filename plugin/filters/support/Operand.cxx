#include "Operand.h"

#include "Error.h"

#include <vtkDataSetAttributes.h>
#include <vtkMath.h>

#include <algorithm>
#include <cstring>

namespace whorl {

namespace {

/// Collective. The first edge along each of a grid's axes; 0 if it has none.
std::array<std::array<double, 3>, 3> DirectionsOf(const GridInput &grid) {
  Index3 n = grid.Dimensions();
  std::transform(n.begin(), n.end(), n.begin(), [](int count) { return std::min(count, 2); });
  const auto corner = grid.Fetch(BoxOf(n));
  const vtkIdType strides[3] = {1, n[0], vtkIdType{n[0]} * n[1]};
  std::array<std::array<double, 3>, 3> edges{};
  double from[3];
  corner->GetPoint(0, from);
  for (int axis = 0; axis < 3; ++axis) {
    corner->GetPoint(n[axis] > 1 ? strides[axis] : 0, edges[axis].data());
    vtkMath::Subtract(edges[axis].data(), from, edges[axis].data());
  }
  return edges;
}

whorl_tensor WithStrides(whorl_tensor operand) {
  operand.order = WHORL_STRIDED;
  operand.strides[3] = 1;
  for (int axis = 2; axis >= 0; --axis) {
    operand.strides[axis] = operand.strides[axis + 1] * operand.shape[axis + 1];
  }
  return operand;
}

void Advance(whorl_tensor &operand, int axis, int64_t steps) {
  operand.data = static_cast<char *>(operand.data) +
                 steps * operand.strides[axis] * (operand.is_complex ? 2 : 1) * whorl_type_size(operand.type);
}

/// This rank's tuples of a list, each with its imaginary parts after it.
std::vector<double> OwnRows(const Survey &input, int association, const std::vector<vtkDataArray *> &models) {
  const std::vector<vtkDataSet *> blocks = BlocksOf(input.Input());
  vtkDataObject *data = blocks.empty() ? input.Input() : blocks[0];
  association = data->IsA("vtkTable") ? vtkDataObject::ROW : association;
  const vtkIdType tuples = data->GetNumberOfElements(association);
  std::vector<double> rows;
  if (tuples == 0) {
    return rows;
  }
  std::vector<vtkDataArray *> arrays;
  for (vtkDataArray *model : models) {
    vtkDataArray *array = arrays.emplace_back(data->GetAttributes(association)->GetArray(model->GetName()));
    if (!array || array->GetNumberOfValues() != tuples * model->GetNumberOfComponents()) {
      throw Error(
          "The operand '" + std::string(model->GetName()) +
          "' is missing here, or has another size. Give the second input the same arrays on all ranks.");
    }
  }
  const uint8_t *flags = GhostFlagsOf(data, association);
  for (vtkIdType id = 0; id < tuples; ++id) {
    for (size_t part = 0; part < arrays.size() && !(flags && IsDuplicate(flags[id])); ++part) {
      const double *tuple = arrays[part]->GetTuple(id);
      rows.insert(rows.end(), tuple, tuple + arrays[part]->GetNumberOfComponents());
    }
  }
  return rows;
}

} // namespace

Shape ShapeIn(const Box &box, int entries) { return {box.count[2], box.count[1], box.count[0], entries}; }

whorl_tensor Sliced(whorl_tensor operand, const Box &box) {
  operand = WithStrides(operand);
  for (int axis = 0; axis < 3; ++axis) {
    if (operand.shape[2 - axis] > 1) {
      Advance(operand, 2 - axis, box.first[axis]);
      operand.shape[2 - axis] = box.count[axis];
    }
  }
  return operand;
}

whorl_tensor ReadGridOperand(const GridInput &own, int association, const Numbers &numbers,
                             const GridInput *grid, const Box &nodes, Workspace &workspace) {
  Box box = BoxOf(ShapeOf(own.Dimensions(), association));
  bool against[3] = {};
  if (grid) {
    const auto a = DirectionsOf(own), b = DirectionsOf(*grid);
    for (int axis = 0; axis < 3; ++axis) {
      against[axis] = vtkMath::Dot(a[axis].data(), b[axis].data()) <
                      -0.9 * vtkMath::Norm(a[axis].data()) * vtkMath::Norm(b[axis].data());
      if (box.count[axis] > 1) {
        box.first[axis] =
            against[axis] ? box.count[axis] - nodes.first[axis] - nodes.count[axis] : nodes.first[axis];
        box.count[axis] = nodes.count[axis];
      }
    }
  }
  const auto values = own.Fetch(numbers.Values, association, box);
  const auto imaginary = numbers.Imaginary ? own.Fetch(numbers.Imaginary, association, box) : nullptr;
  whorl_tensor operand = workspace.Read({values, imaginary, numbers.Interleaved});
  if (!grid) {
    return operand;
  }
  operand = WithStrides(Reshaped(operand, ShapeIn(box, numbers.Entries())));
  for (int axis = 0; axis < 3; ++axis) {
    if (against[axis] && TuplesIn(box) > 0) {
      Advance(operand, 2 - axis, box.count[axis] - 1);
      operand.strides[2 - axis] *= -1;
    }
  }
  return operand;
}

whorl_tensor ReadListOperand(const Survey &input, int association, const Numbers &models, int64_t wanted,
                             Workspace &workspace) {
  if (!Team()) {
    return workspace.Read(models);
  }
  std::vector<vtkDataArray *> parts{models.Values};
  if (models.Imaginary) {
    parts.push_back(models.Imaginary);
  }
  const int components = models.Values->GetNumberOfComponents();
  const size_t width = parts.size() * components;
  std::vector<double> rows;
  size_t first = 0; // the length of the first rank's share
  bool copies = true;
  for (const std::vector<double> &share : GatherLists(OwnRows(input, association, parts))) {
    first = first ? first : share.size();
    rows.insert(rows.end(), share.begin(), share.end());
    copies &= share.empty() ||
              (share.size() == first && memcmp(share.data(), rows.data(), first * sizeof(double)) == 0);
  }
  const auto total = static_cast<int64_t>(rows.size() / width);
  const int64_t tuples = copies && total != wanted ? static_cast<int64_t>(first / width) : total;
  vtkSmartPointer<vtkDataArray> lists[2];
  for (size_t part = 0; part < parts.size(); ++part) {
    lists[part] = NewArray("", VTK_DOUBLE, components, tuples);
    for (vtkIdType id = 0; id < tuples; ++id) {
      lists[part]->SetTuple(id, &rows[id * width + part * components]);
    }
  }
  return workspace.Read({lists[0], lists[1], models.Interleaved});
}

} // namespace whorl
