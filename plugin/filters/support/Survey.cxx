#include "Survey.h"

#include <vtkCompositeDataSet.h>
#include <vtkDataObjectTreeIterator.h>
#include <vtkDataObjectTypes.h>
#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkMultiProcessStream.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>
#include <vtkTable.h>

#include <algorithm>
#include <map>
#include <utility>

namespace whorl {

namespace {

using Stream = vtkMultiProcessStream;

constexpr int Associations[] = {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW};

template <class T> T Next(Stream &stream) {
  T value{};
  stream >> value;
  return value;
}

template <class T> void WriteAll(Stream &stream, const T *values, int count) {
  std::for_each_n(values, count, [&](T value) { stream << value; });
}

template <class T, size_t Count> std::array<T, Count> NextAll(Stream &stream) {
  std::array<T, Count> values{};
  std::generate(values.begin(), values.end(), [&] { return Next<T>(stream); });
  return values;
}

void WriteArray(Stream &stream, vtkAbstractArray *array) {
  stream << array->GetDataType() << array->GetNumberOfComponents()
         << std::string(array->GetName() ? array->GetName() : "") << array->HasAComponentName();
  for (int component = 0; array->HasAComponentName() && component < array->GetNumberOfComponents();
       ++component) {
    const char *name = array->GetComponentName(component);
    stream << std::string(name ? name : "");
  }
}

vtkSmartPointer<vtkAbstractArray> NextArray(Stream &stream) {
  auto array = vtk::TakeSmartPointer(vtkAbstractArray::CreateArray(Next<int>(stream)));
  array->SetNumberOfComponents(Next<int>(stream));
  array->SetName(Next<std::string>(stream).c_str());
  const int named = Next<bool>(stream) ? array->GetNumberOfComponents() : 0;
  for (int component = 0; component < named; ++component) {
    array->SetComponentName(component, Next<std::string>(stream).c_str());
  }
  return array;
}

void WriteStructure(Stream &stream, vtkDataSet *grid) {
  WriteAll(stream, ExtentOf(grid).data(), 6);
  if (auto *image = vtkImageData::SafeDownCast(grid)) {
    WriteAll(stream, image->GetOrigin(), 3);
    WriteAll(stream, image->GetSpacing(), 3);
    WriteAll(stream, image->GetDirectionMatrix()->GetData(), 9);
  } else if (auto *rectilinear = vtkRectilinearGrid::SafeDownCast(grid)) {
    for (vtkDataArray *axis :
         {rectilinear->GetXCoordinates(), rectilinear->GetYCoordinates(), rectilinear->GetZCoordinates()}) {
      const int count = axis ? static_cast<int>(axis->GetNumberOfTuples()) : 0;
      stream << (axis ? axis->GetDataType() : VTK_DOUBLE) << count;
      for (int i = 0; i < count; ++i) {
        stream << axis->GetComponent(i, 0);
      }
    }
  } else {
    stream << vtkPointSet::SafeDownCast(grid)->GetPoints()->GetDataType();
  }
}

void ReadStructure(Stream &stream, vtkDataSet *grid) {
  auto extent = NextAll<int, 6>(stream);
  if (auto *image = vtkImageData::SafeDownCast(grid)) {
    image->SetExtent(extent.data());
    image->SetOrigin(NextAll<double, 3>(stream).data());
    image->SetSpacing(NextAll<double, 3>(stream).data());
    image->SetDirectionMatrix(NextAll<double, 9>(stream).data());
  } else if (auto *rectilinear = vtkRectilinearGrid::SafeDownCast(grid)) {
    rectilinear->SetExtent(extent.data());
    for (const auto set : {&vtkRectilinearGrid::SetXCoordinates, &vtkRectilinearGrid::SetYCoordinates,
                           &vtkRectilinearGrid::SetZCoordinates}) {
      const auto axis = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(Next<int>(stream)));
      for (int left = Next<int>(stream); left > 0; --left) {
        axis->InsertNextTuple1(Next<double>(stream));
      }
      (rectilinear->*set)(axis);
    }
  } else {
    vtkStructuredGrid::SafeDownCast(grid)->SetExtent(extent.data());
    vtkPointSet::SafeDownCast(grid)->SetPoints(vtk::TakeSmartPointer(vtkPoints::New(Next<int>(stream))));
  }
}

/// Leaves out arrays without a name, or of the wrong length.
void WriteOutline(Stream &stream, vtkDataObject *data) {
  stream << data->GetDataObjectType();
  if (auto *grid = vtkDataSet::SafeDownCast(data); DimensionsOf(grid)) {
    WriteStructure(stream, grid);
  }
  for (const int association : Associations) {
    vtkDataSetAttributes *arrays = data->GetAttributes(association);
    for (int index = 0; arrays && index < arrays->GetNumberOfArrays(); ++index) {
      vtkAbstractArray *array = arrays->GetAbstractArray(index);
      if (array->GetName() && array->GetNumberOfTuples() == data->GetNumberOfElements(association)) {
        stream << true << arrays->IsArrayAnAttribute(index);
        WriteArray(stream, array);
      }
    }
    stream << false;
  }
}

vtkSmartPointer<vtkDataObject> NextOutline(Stream &stream) {
  auto data = vtk::TakeSmartPointer(vtkDataObjectTypes::NewDataObject(Next<int>(stream)));
  if (auto *grid = vtkDataSet::SafeDownCast(data); DimensionsOf(grid)) {
    ReadStructure(stream, grid);
  }
  for (const int association : Associations) {
    vtkDataSetAttributes *arrays = data->GetAttributes(association);
    while (Next<bool>(stream)) {
      const int role = Next<int>(stream), index = arrays->AddArray(NextArray(stream));
      if (role >= 0) {
        arrays->SetActiveAttribute(index, role);
      }
    }
  }
  return data;
}

/// Counts places as a flat index does, but not the partitions, whose number differs from rank to rank.
void AddBlocks(vtkDataObject *node, unsigned &place, std::vector<Block> &blocks) {
  const auto add = [&](vtkDataObject *leaf, unsigned at) {
    auto *block = vtkDataSet::SafeDownCast(leaf);
    if (block && block->GetNumberOfPoints() > 0) {
      blocks.push_back({block, block, Rank(), at});
    }
  };
  add(node, ++place);
  auto *composite = vtkCompositeDataSet::SafeDownCast(node);
  if (!composite) {
    return;
  }
  const auto child = vtk::TakeSmartPointer(composite->NewIterator());
  auto *tree = vtkDataObjectTreeIterator::SafeDownCast(child);
  if (tree) {
    tree->VisitOnlyLeavesOff();
    tree->TraverseSubTreeOff();
  }
  child->SkipEmptyNodesOff();
  for (child->InitTraversal(); !child->IsDoneWithTraversal(); child->GoToNextItem()) {
    if (node->IsA("vtkPartitionedDataSet")) {
      add(child->GetCurrentDataObject(), place);
    } else {
      AddBlocks(child->GetCurrentDataObject(), place, blocks);
    }
  }
}

std::vector<Block> OwnBlocks(vtkDataObject *input) {
  std::vector<Block> blocks;
  unsigned place = 0;
  AddBlocks(input, place, blocks);
  return blocks;
}

} // namespace

std::vector<vtkDataSet *> BlocksOf(vtkDataObject *input) {
  std::vector<vtkDataSet *> blocks;
  for (const Block &block : OwnBlocks(input)) {
    blocks.push_back(block.Own);
  }
  return blocks;
}

Survey::Survey(vtkDataObject *input)
    : Data(input), Table(vtkTable::SafeDownCast(input)), All(OwnBlocks(input)) {
  if (!Team()) {
    return;
  }
  const std::vector<Block> own = std::exchange(this->All, {});
  Stream sent;
  for (const Block &block : own) {
    WriteOutline(sent << block.Place, block.Own);
  }
  if (this->Table && this->Table->GetNumberOfElements(vtkDataObject::ROW) > 0) {
    WriteOutline(sent << 0U, this->Table);
  }
  const std::vector<std::vector<unsigned char>> received = GatherLists(sent.GetRawData());
  std::multimap<unsigned, Block> byPlace;
  this->Table = this->Table ? vtkSmartPointer<vtkTable>::New() : nullptr;
  for (int rank = 0; rank < RankCount(); ++rank) {
    Stream stream;
    stream.SetRawData(received[rank]);
    for (size_t index = 0; !stream.Empty(); ++index) {
      const auto place = Next<unsigned>(stream);
      const vtkSmartPointer<vtkDataObject> outline = NextOutline(stream);
      if (auto *block = vtkDataSet::SafeDownCast(outline)) {
        byPlace.insert({place, {block, rank == Rank() ? own[index].Own : nullptr, rank, place}});
      } else {
        this->Table = outline;
      }
    }
  }
  for (const auto &entry : byPlace) {
    this->All.push_back(entry.second);
  }
}

std::optional<Index3> Survey::ModelDimensions() const {
  std::optional<Index3> dimensions = DimensionsOf(vtkDataSet::SafeDownCast(this->Model()));
  for (size_t axis = 0; dimensions && axis < 3; ++axis) {
    int low = VTK_INT_MAX, high = VTK_INT_MIN;
    for (const Block &block : this->All) {
      if (block.Place == this->All[0].Place && DimensionsOf(block.Outline)) {
        low = std::min(low, ExtentOf(block.Outline)[2 * axis]);
        high = std::max(high, ExtentOf(block.Outline)[2 * axis + 1]);
      }
    }
    (*dimensions)[axis] = high - low + 1;
  }
  return dimensions;
}

int Survey::WhereIs(int association, const std::string &name) const {
  const auto has = [&](int side) {
    return std::any_of(this->All.begin(), this->All.end(), [&](const Block &block) {
      return block.Outline->GetAttributes(side)->HasArray(name.c_str()) != 0;
    });
  };
  const bool points = has(vtkDataObject::POINT), cells = has(vtkDataObject::CELL);
  return points == cells ? association : cells ? vtkDataObject::CELL : vtkDataObject::POINT;
}

std::vector<vtkDataArray *> Survey::CommonArrays(int association) const {
  const auto find = [&](const Block &block, const char *name) {
    vtkDataArray *array = name ? block.Outline->GetAttributes(association)->GetArray(name) : nullptr;
    return array && (Team() || array->GetNumberOfTuples() == block.Own->GetNumberOfElements(association))
               ? array
               : nullptr;
  };
  const std::string ghosts = vtkDataSetAttributes::GhostArrayName();
  std::vector<vtkDataArray *> common;
  vtkDataSetAttributes *first = this->Model()->GetAttributes(association);
  for (int index = 0; index < first->GetNumberOfArrays(); ++index) {
    vtkDataArray *model = first->GetArray(index);
    const auto matches = [&](const Block &block) {
      vtkDataArray *array = find(block, model->GetName());
      return array && array->GetNumberOfComponents() == model->GetNumberOfComponents();
    };
    if (model && std::all_of(this->All.begin(), this->All.end(), matches) && model->GetName() != ghosts) {
      common.push_back(model);
    }
  }
  for (const Block &block : this->All) {
    if (vtkDataArray *flags = find(block, ghosts.c_str()); flags && flags->GetNumberOfComponents() == 1) {
      common.push_back(flags);
      break;
    }
  }
  return common;
}

std::vector<int> Survey::Rounds() const {
  std::vector<int> rounds;
  std::vector<size_t> counts(RankCount());
  for (size_t index = 0; index < this->All.size(); ++index) {
    ++counts[this->All[index].Rank];
    if (this->All[index].Own) {
      rounds.push_back(static_cast<int>(index));
    }
  }
  rounds.resize(*std::max_element(counts.begin(), counts.end()), -1);
  return rounds;
}

void Survey::AddLikeModel(vtkDataArray *array, int association, vtkDataSet *to) const {
  vtkDataSetAttributes *model = this->Model()->GetAttributes(association),
                       *arrays = to->GetAttributes(association);
  const int added = arrays->AddArray(array);
  if (vtkDataArray *vectors = model->GetVectors(); vectors && vectors == model->GetArray(array->GetName())) {
    arrays->SetActiveAttribute(added, vtkDataSetAttributes::VECTORS);
  }
}

} // namespace whorl
