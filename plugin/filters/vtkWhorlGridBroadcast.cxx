#include "vtkWhorlGridBroadcast.h"

#include "support/Error.h"
#include "support/GridInput.h"
#include "support/Workspace.h"

#include <vtkDataSetAttributes.h>
#include <vtkInformationVector.h>
#include <vtkMath.h>
#include <vtkObjectFactory.h>
#include <vtkTable.h>

#include <algorithm>

vtkStandardNewMacro(vtkWhorlGridBroadcast);

using whorl::Shape;

namespace {

std::string Counted(int64_t count, const std::string &thing) {
  return std::to_string(count) + " " + thing + (count == 1 ? "" : "s");
}

std::string Described(const int64_t shape[4]) {
  return std::to_string(shape[2]) + " x " + std::to_string(shape[1]) + " x " + std::to_string(shape[0]) +
         " with " + Counted(shape[3], "component");
}

/// The first edge along one of a grid's axes; 0 if it has none.
std::array<double, 3> DirectionOf(vtkDataSet *grid, int axis) {
  const whorl::Index3 n = *whorl::DimensionsOf(grid);
  const vtkIdType strides[3] = {1, n[0], vtkIdType{n[0]} * n[1]};
  std::array<double, 3> from{}, to{};
  grid->GetPoint(0, from.data());
  grid->GetPoint(n[axis] > 1 ? strides[axis] : 0, to.data());
  vtkMath::Subtract(to.data(), from.data(), to.data());
  return to;
}

/// Reverses the operand along the axes on which its grid runs against the input's.
whorl_tensor Aligned(whorl_tensor operand, vtkDataSet *own, vtkDataSet *grid) {
  operand.order = WHORL_STRIDED;
  operand.strides[3] = 1;
  int64_t inside = operand.shape[3], start = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto a = DirectionOf(own, axis), b = DirectionOf(grid, axis);
    const bool against =
        vtkMath::Dot(a.data(), b.data()) < -0.9 * vtkMath::Norm(a.data()) * vtkMath::Norm(b.data());
    operand.strides[2 - axis] = against ? -inside : inside;
    start += against ? (operand.shape[2 - axis] - 1) * inside : 0;
    inside *= operand.shape[2 - axis];
  }
  operand.data =
      static_cast<char *>(operand.data) + start * (operand.is_complex ? 2 : 1) * whorl_type_size(operand.type);
  return operand;
}

} // namespace

vtkWhorlGridBroadcast::vtkWhorlGridBroadcast() { this->SetNumberOfInputPorts(2); }

// A list of tuples with that many entries each, laid along the chosen axis.
whorl_tensor vtkWhorlGridBroadcast::LayList(const whorl_tensor &list, int64_t entries, const Shape &shape,
                                            const std::string &what) const {
  const int64_t length = list.shape[0];
  const std::string has = what + " has " + Counted(length, "value");
  if (this->Along == ALONG_COMPONENTS) {
    const int64_t count = length * entries;
    if ((length > 1 && entries > 1) || (count != shape[3] && count != 1 && this->Operation != WHORL_REPEAT)) {
      throw whorl::Error(has + (entries > 1 ? " of " + Counted(entries, "component") : "") +
                         ", but the array has " + Counted(shape[3], "component") +
                         ". Give one for each, or one for all, or set Along to an axis.");
    }
    return whorl::Reshaped(list, {1, 1, 1, count});
  }
  const int axis = 3 - this->Along;
  Shape laid = {1, 1, 1, entries};
  laid[axis] = length == 1 ? 1 : shape[axis];
  if (entries == 1 && length == shape[axis] * shape[3]) {
    laid[3] = shape[3];
  } else if (length != laid[axis]) {
    throw whorl::Error(has + ", but the array is " + Described(shape.data()) + ". Give " +
                       std::to_string(shape[axis]) + ", one for each place along " + "zyx"[axis] +
                       ", or change Along.");
  }
  return whorl::Reshaped(list, laid);
}

whorl_tensor vtkWhorlGridBroadcast::ReadSecondInput(vtkDataObject *second, vtkDataSet *grid, const Shape &shape,
                                                    whorl::Workspace &workspace) {
  if (!second) {
    throw whorl::Error("Operand is Second Input, but there is none. Set Operand Input, with Change Input.");
  }
  Selection chosen = this->Chosen(second, SECOND_SLOT, "Operand Array");
  const std::vector<vtkDataSet *> blocks = whorl::BlocksOf(second);
  if (!blocks.empty() && chosen.Association == vtkDataObject::POINT &&
      !blocks[0]->GetAttributes(chosen.Association)->HasArray(chosen.Name.c_str()) &&
      blocks[0]->GetAttributes(vtkDataObject::CELL)->HasArray(chosen.Name.c_str())) {
    chosen.Association = vtkDataObject::CELL; // a script may give the name alone
  }
  vtkSmartPointer<vtkDataObject> data = blocks.empty() ? second : blocks[0];
  if (blocks.size() > 1) {
    data = whorl::GridInput(second, chosen.Association, std::nullopt).Data();
  }
  const whorl::Numbers numbers = this->NumbersOf(data, chosen, SECOND_SLOT, "Operand Array");
  const whorl_tensor list = workspace.Read(numbers);

  auto *own = vtkDataSet::SafeDownCast(data);
  if (own && whorl::DimensionsOf(own)) {
    const Shape laid = ShapeOn(own, chosen.Association, numbers.Entries());
    const auto longest = std::max_element(laid.begin(), laid.begin() + 3);
    const bool turned = this->Along != ALONG_COMPONENTS && *longest == list.shape[0] &&
                        longest - laid.begin() != 3 - this->Along;
    if (!turned) {
      return Aligned(whorl::Reshaped(list, laid), own, grid);
    }
  }
  return this->LayList(list, numbers.Entries(), shape, "The operand '" + chosen.Name + "'");
}

void vtkWhorlGridBroadcast::Compute(vtkDataSet *data, const Selection &chosen, vtkDataObject *second,
                                    whorl::Workspace &workspace) {
  const bool repeats = this->Operation == WHORL_REPEAT;
  const whorl::Numbers numbers =
      chosen.Name.empty() ? whorl::Numbers() : this->NumbersOf(data, chosen, FIRST_SLOT, "Array");
  const whorl_type precision = numbers.Values ? numbers.Precision() : WHORL_FLOAT64;
  const int entries = numbers.Values ? numbers.Entries() : 1;
  const vtkIdType tuples = data->GetNumberOfElements(chosen.Association);
  Shape shape = this->NeedsGrid() ? ShapeOn(data, chosen.Association, entries) : Shape{1, 1, tuples, entries};
  const bool readsArray = !repeats || this->Operand == OWN_REDUCTION;
  const whorl_tensor array = readsArray ? whorl::Reshaped(workspace.Read(numbers), shape) : whorl_tensor{};

  whorl_tensor operand;
  if (this->Operand == OWN_REDUCTION) {
    operand = workspace.Scratch(precision, this->ReducesToComplex(numbers), this->Collapsed(shape));
    this->Reduce(data, chosen.Association, numbers, array, operand);
  } else if (this->Operand == SECOND_INPUT) {
    operand = this->ReadSecondInput(second, data, shape, workspace);
  } else {
    operand = this->LayList(this->TypedValues("Values"), 1, shape, "Values");
  }

  shape[3] = repeats && operand.shape[3] > 1 ? operand.shape[3] : shape[3];
  if (!std::equal(shape.begin(), shape.end(), operand.shape,
                  [](int64_t own, int64_t other) { return other == own || other == 1; })) {
    throw whorl::Error("The operand is " + Described(operand.shape) + ", but the array is " +
                       Described(shape.data()) +
                       ". Give the operand the array's size, or 1, along each axis and in its components.");
  }
  const whorl_tensor result =
      workspace.Result(precision, operand.is_complex || (!repeats && array.is_complex), shape, tuples);
  this->Check(whorl_broadcast(this->Context(), static_cast<whorl_operation>(this->Operation), &array, &operand,
                              &result));
}

void vtkWhorlGridBroadcast::Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  vtkDataObject *input = vtkDataObject::GetData(inputs[0]), *output = vtkDataObject::GetData(outputs);
  const bool needsArray = this->Operation != WHORL_REPEAT || this->Operand == OWN_REDUCTION;
  const Selection chosen = needsArray ? this->Chosen(input, FIRST_SLOT, "Array") : this->Selected(FIRST_SLOT);
  if (!this->NeedsGrid()) {
    this->ComputeEachBlock(input, output, chosen, [&](vtkDataSet *block, whorl::Workspace &workspace) {
      this->Compute(block, chosen, nullptr, workspace);
    });
    return;
  }
  const whorl::GridInput joined(input, chosen.Association, std::nullopt);
  whorl::Workspace workspace = this->NewWorkspace();
  this->Compute(joined.Data(), chosen, vtkDataObject::GetData(inputs[1]), workspace);
  joined.WriteResults(output, chosen.Association, {this->Finish(workspace)});
  whorl::AddField(output, "ArrayUploads", {static_cast<double>(workspace.Uploads())}, VTK_INT);
}
