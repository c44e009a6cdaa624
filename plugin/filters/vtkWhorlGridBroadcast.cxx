#include "vtkWhorlGridBroadcast.h"

#include "support/Error.h"
#include "support/Operand.h"

#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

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
  this->RequireFit(laid.data(), shape);
  return whorl::Reshaped(list, laid);
}

void vtkWhorlGridBroadcast::RequireFit(const int64_t operand[4], Shape shape) const {
  shape[3] = this->Operation == WHORL_REPEAT && operand[3] > 1 ? operand[3] : shape[3];
  if (!std::equal(shape.begin(), shape.end(), operand,
                  [](int64_t own, int64_t other) { return other == own || other == 1; })) {
    throw whorl::Error("The operand is " + Described(operand) + ", but the array is " +
                       Described(shape.data()) +
                       ". Give the operand the array's size, or 1, along each axis and in its components.");
  }
}

whorl_tensor vtkWhorlGridBroadcast::ReadSecondInput(vtkDataObject *second, const whorl::GridInput &grid,
                                                    int association, const Shape &shape,
                                                    whorl::Workspace &workspace) {
  if (!second) {
    throw whorl::Error("Operand is Second Input, but there is none. Set Operand Input, with Change Input.");
  }
  const whorl::Survey input(second);
  const Selection chosen = this->Chosen(input, SECOND_SLOT, "Operand Array");
  const whorl::Box piece = grid.Piece(association);
  const auto lay = [&](const whorl_tensor &list) {
    return whorl::Sliced(this->LayList(list, list.shape[1], shape, "The operand '" + chosen.Name + "'"), piece);
  };
  if (input.Blocks().empty() ||
      (input.IsOneBlock() && input.Rounds().size() == 1 && !input.ModelDimensions())) {
    const whorl::Numbers models = this->NumbersOf(input.Model(), chosen, SECOND_SLOT, "Operand Array");
    const int64_t wanted = this->Along == ALONG_COMPONENTS ? 0 : shape[3 - this->Along];
    return lay(whorl::ReadListOperand(input, chosen.Association, models, wanted, workspace));
  }
  const whorl::GridInput own(input, chosen.Association, std::nullopt);
  const whorl::Numbers numbers = this->NumbersOf(own.Data(), chosen, SECOND_SLOT, "Operand Array");
  const Shape laid = ShapeOn(own, chosen.Association, numbers.Entries());
  const auto longest = std::max_element(laid.begin(), laid.begin() + 3);
  if (this->Along != ALONG_COMPONENTS && *longest == laid[0] * laid[1] * laid[2] &&
      longest - laid.begin() != 3 - this->Along) {
    return lay(whorl::ReadGridOperand(own, chosen.Association, numbers, nullptr, piece, workspace));
  }
  this->RequireFit(laid.data(), shape);
  return whorl::ReadGridOperand(own, chosen.Association, numbers, &grid, piece, workspace);
}

void vtkWhorlGridBroadcast::Compute(const whorl::Survey &input, const whorl::GridInput *grid, vtkDataSet *data,
                                    const Selection &chosen, vtkDataObject *second,
                                    whorl::Workspace &workspace) {
  const bool repeats = this->Operation == WHORL_REPEAT;
  const whorl::Numbers numbers =
      chosen.Name.empty() ? whorl::Numbers() : this->NumbersOf(data, chosen, FIRST_SLOT, "Array");
  const whorl_type precision = numbers.Values ? numbers.Precision() : WHORL_FLOAT64;
  const int entries = numbers.Values ? numbers.Entries() : 1;
  const vtkIdType tuples = data->GetNumberOfElements(chosen.Association);
  const whorl::Box piece = grid ? grid->Piece(chosen.Association) : whorl::Box{{}, {tuples, 1, 1}, {}};
  Shape shape = whorl::ShapeIn(piece, entries);
  const Shape whole = grid ? ShapeOn(*grid, chosen.Association, entries) : shape;
  const bool readsArray = !repeats || this->Operand == OWN_REDUCTION;
  const whorl_tensor array = readsArray ? whorl::Reshaped(workspace.Read(numbers), shape) : whorl_tensor{};
  shape = tuples > 0 ? shape : Shape{1, 1, 1, entries}; // an empty piece's result only tells its type

  whorl_tensor operand;
  if (!grid || this->Operand == TYPED_VALUES) {
    operand = whorl::Sliced(this->LayList(this->TypedValues("Values"), 1, whole, "Values"), piece);
  } else if (this->Operand == OWN_REDUCTION) {
    const bool inPlace = this->ReducesInPlace(*grid, chosen.Association);
    operand =
        workspace.Scratch(precision, this->ReducesToComplex(numbers), inPlace ? shape : this->Collapsed(whole));
    this->Reduce(input, *grid, chosen.Association, numbers, array, operand);
    operand = inPlace ? operand : whorl::Sliced(operand, piece);
  } else {
    operand = this->ReadSecondInput(second, *grid, chosen.Association, whole, workspace);
  }

  shape[3] = repeats && operand.shape[3] > 1 ? operand.shape[3] : shape[3];
  const whorl_tensor result = workspace.Result(precision, operand.is_complex || (!repeats && array.is_complex),
                                               shape, std::max<vtkIdType>(tuples, 1));
  if (tuples > 0) {
    this->Check(whorl_broadcast(this->Context(), static_cast<whorl_operation>(this->Operation), &array,
                                &operand, &result));
  }
}

void vtkWhorlGridBroadcast::Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  const whorl::Survey input(vtkDataObject::GetData(inputs[0]));
  vtkDataObject *output = vtkDataObject::GetData(outputs);
  const bool needsArray = this->Operation != WHORL_REPEAT || this->Operand == OWN_REDUCTION;
  const Selection chosen =
      needsArray ? this->Chosen(input, FIRST_SLOT, "Array") : this->Selected(FIRST_SLOT, input);
  if (!this->NeedsGrid()) {
    this->ComputeEachBlock(input, output, chosen, [&](vtkDataSet *block, whorl::Workspace &workspace) {
      this->Compute(input, nullptr, block, chosen, nullptr, workspace);
    });
    return;
  }
  const whorl::GridInput joined(input, chosen.Association, std::nullopt);
  whorl::Workspace workspace = this->NewWorkspace();
  this->Compute(input, &joined, joined.Data(), chosen, vtkDataObject::GetData(inputs[1]), workspace);
  joined.WriteResults(output, chosen.Association, {this->Finish(workspace)});
  whorl::AddField(output, "ArrayUploads", {static_cast<double>(workspace.Uploads())}, VTK_INT);
}
