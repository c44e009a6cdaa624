#include "Resample.h"

#include "Arrays.h"
#include "Borders.h"
#include "Error.h"

#include <vtkBoundingBox.h>
#include <vtkCellData.h>
#include <vtkCompositeDataProbeFilter.h>
#include <vtkImageData.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkNew.h>
#include <vtkPointData.h>

#include <algorithm>
#include <cmath>

#include <unistd.h>

namespace whorl {

namespace {

/// Tells which block a sample came from, counted from 1.
constexpr const char *OrderName = "vtkWhorlOrder";

/// Near-cubic cells, about eight to each cell of the input.
Index3 ChooseSampling(Index3 sampling, const vtkBoundingBox &box, double cells) {
  double volume = 1;
  int axes = 0;
  const auto isFlat = [&](int axis) { return box.GetLength(axis) <= 1e-6 * box.GetMaxLength(); };
  for (int axis = 0; axis < 3; ++axis) {
    volume *= isFlat(axis) ? 1 : box.GetLength(axis) / box.GetMaxLength();
    axes += isFlat(axis) ? 0 : 1;
  }
  const double points = std::clamp(8 * cells, std::pow(48, axes), std::pow(axes == 3 ? 192 : 2048, axes));
  const double spacing = box.GetMaxLength() * std::pow(volume / points, 1.0 / std::max(axes, 1));
  for (int axis = 0; axis < 3; ++axis) {
    if (sampling[axis] < 0) {
      throw Error("A sampling dimension is negative. Give a number of points, or 0 for automatic.");
    }
    if (isFlat(axis)) {
      sampling[axis] = 1;
    } else if (sampling[axis] == 0) {
      sampling[axis] =
          static_cast<int>(std::lround(std::clamp(box.GetLength(axis) / spacing + 1, 4.0, 8192.0)));
    }
  }
  return sampling;
}

/// The share of all ranks that run on this machine.
double ShareOfThisMachine() {
  char name[256] = "";
  gethostname(name, sizeof name - 1);
  const std::vector<std::string> names = Gather(name);
  return static_cast<double>(std::count(names.begin(), names.end(), name)) / RankCount();
}

void RequireMemory(Index3 sampling, vtkDataSet *block) {
  double bytes = 16; // masks, and the least that the flow takes
  for (vtkFieldData *arrays : {static_cast<vtkFieldData *>(block->GetPointData()),
                               static_cast<vtkFieldData *>(block->GetCellData())}) {
    for (int index = 0; index < arrays->GetNumberOfArrays(); ++index) {
      vtkAbstractArray *array = arrays->GetAbstractArray(index);
      bytes += array->GetNumberOfComponents() * array->GetDataTypeSize();
    }
  }
  bytes *= static_cast<double>(sampling[0]) * sampling[1] * sampling[2];
  bytes *= Team() ? 3 * ShareOfThisMachine() : 1; // a rank's own slab, one to send and one to receive
  if (bytes > static_cast<double>(whorl_host_memory())) {
    throw Error("Resampling needs " + std::to_string(std::llround(std::min(bytes, 1e18) / (1 << 20))) +
                " MiB of memory, which is more than is free. Lower the sampling dimensions.");
  }
}

/// Collective. This rank's blocks as the probe reads them. Sampled as they are, cell values would jump at each
/// face, and each jump is a vortex sheet.
vtkSmartPointer<vtkMultiBlockDataSet> SourceOf(const Survey &input, const std::vector<vtkBoundingBox> &bounds) {
  auto source = vtkSmartPointer<vtkMultiBlockDataSet>::New();
  const std::vector<int> own = input.Rounds();
  for (vtkDataSet *block : WithPointData(input, bounds)) {
    const unsigned index = source->GetNumberOfBlocks();
    if (Team()) {
      const auto order = NewArray(OrderName, VTK_FLOAT, 1, block->GetNumberOfPoints());
      order->Fill(own[index] + 1);
      block->GetPointData()->AddArray(order);
    }
    source->SetBlock(index, block);
  }
  return source;
}

/// The last block that holds a point wins: in AMR, the finest.
vtkSmartPointer<vtkDataSet> Probe(vtkMultiBlockDataSet *source, vtkDataSet *image) {
  vtkNew<vtkCompositeDataProbeFilter> probe;
  probe->SetInputData(image);
  probe->SetSourceData(source);
  probe->Update();
  vtkNew<vtkImageData> sampled;
  sampled->ShallowCopy(probe->GetOutput());
  sampled->GetCellData()->Initialize(); // vtkValidPointMask says it all
  sampled->GetPointData()->RemoveArray(vtkDataSetAttributes::GhostArrayName());
  return sampled;
}

Box BoxRound(vtkDataSet *whole, const double bounds[6]) {
  auto *image = vtkImageData::SafeDownCast(whole);
  Box box = BoxOf(*DimensionsOf(image));
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto indexOf = [&](double x, double margin) {
      const double index = (x - image->GetOrigin()[axis]) / image->GetSpacing()[axis] + margin;
      return static_cast<int64_t>(std::fmin(std::fmax(index, 0), static_cast<double>(box.count[axis] - 1)));
    };
    box.first[axis] = indexOf(bounds[2 * axis], -1);
    box.count[axis] = indexOf(bounds[2 * axis + 1], 2) - box.first[axis] + 1;
  }
  return box;
}

/// Collective. The arrays that a probe of any rank's blocks gives, filled with zeros on this rank's slab.
vtkSmartPointer<vtkDataSet> EmptySlab(vtkMultiBlockDataSet *source, const SharedGrid &grid) {
  const Survey probed(source->GetNumberOfBlocks() > 0 ? Probe(source, PartOf(grid.Whole, BoxOf({1, 1, 1})))
                                                      : nullptr);
  auto slab = PartOf(grid.Whole, grid.Piece);
  for (vtkDataArray *model : probed.CommonArrays(Points)) {
    probed.AddLikeModel(ZerosLike(model, TuplesIn(grid.Piece)), Points, slab);
  }
  return slab;
}

/// Collective. Takes from one other rank's samples of this rank's slab those of later blocks than it has.
void Merge(vtkDataSet *samples, const Box &from, const SharedGrid &grid) {
  vtkPointData *held = grid.Data->GetPointData();
  const auto receive = [&](vtkDataArray *model) {
    auto received = ZerosLike(model, TuplesIn(grid.Piece));
    Move(model, samples ? samples->GetPointData()->GetArray(model->GetName()) : nullptr, from, received,
         grid.Piece);
    return received;
  };
  vtkDataArray *orders = held->GetArray(OrderName);
  const auto offered = receive(orders);
  vtkNew<vtkIdList> later;
  for (vtkIdType id = 0; id < orders->GetNumberOfTuples(); ++id) {
    if (offered->GetComponent(id, 0) > orders->GetComponent(id, 0) + 0.5) {
      later->InsertNextId(id);
    }
  }
  for (int index = 0; index < held->GetNumberOfArrays(); ++index) {
    vtkDataArray *array = held->GetArray(index);
    array->InsertTuples(later, later, array == orders ? offered : receive(array));
  }
}

/// Collective. In each turn, every rank samples its blocks on a different slab, so none holds more than that.
/// `boxes` are round the input's blocks.
void ProbeInTurns(const Survey &input, const std::vector<Box> &boxes, vtkMultiBlockDataSet *source,
                  SharedGrid &grid) {
  grid.Data = EmptySlab(source, grid);
  const auto slabOf = [&](int rank) { return SlabOf(*DimensionsOf(grid.Whole), rank % RankCount(), false); };
  for (int turn = 0; turn < RankCount(); ++turn) {
    bool anySends = false, sends = false;
    for (size_t index = 0; index < boxes.size(); ++index) {
      const bool reaches = Overlap(boxes[index], slabOf(input.Blocks()[index].Rank + turn));
      anySends |= reaches;
      sends |= reaches && input.Blocks()[index].Own;
    }
    if (anySends) {
      const Box from = sends ? slabOf(Rank() + turn) : Box{};
      Merge(sends ? Probe(source, PartOf(grid.Whole, from)) : nullptr, from, grid);
    }
  }
  grid.Data->GetPointData()->RemoveArray(OrderName);
}

struct Size {
  double Bounds[6];
  double CellCount;
};

Size SizeOf(vtkDataSet *block) {
  Size size{};
  block->GetBounds(size.Bounds);
  const vtkIdType cells = block->GetNumberOfCells();
  const uint8_t *flags = GhostFlagsOf(block, Cells);
  size.CellCount = static_cast<double>(cells - (flags ? std::count_if(flags, flags + cells, IsDuplicate) : 0));
  return size;
}

/// It lies a hair inside the box, so that rounding puts no point outside the data.
vtkSmartPointer<vtkImageData> ImageIn(vtkBoundingBox box, Index3 sampling) {
  box.ScaleAboutCenter(1 - 1e-6);
  double spacing[3];
  for (int axis = 0; axis < 3; ++axis) {
    spacing[axis] = sampling[axis] > 1 ? box.GetLength(axis) / (sampling[axis] - 1) : 0;
  }
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetDimensions(sampling.data());
  image->SetOrigin(box.GetMinPoint());
  image->SetSpacing(spacing);
  return image;
}

} // namespace

SharedGrid Resample(const Survey &input, Index3 sampling) {
  const std::vector<Size> sizes = input.Each<Size>(SizeOf);
  vtkBoundingBox box;
  std::vector<vtkBoundingBox> bounds;
  double cells = 0;
  for (const Size &size : sizes) {
    box.AddBox(bounds.emplace_back(size.Bounds));
    cells += size.CellCount;
  }
  if (cells == 0 || !std::isfinite(box.GetDiagonalLength())) {
    throw Error(
        "The input has no cells of finite size to interpolate in. Apply Point Volume Interpolator first.");
  }
  sampling = ChooseSampling(sampling, box, cells);
  RequireMemory(sampling, input.Blocks()[0].Outline);

  SharedGrid grid{ImageIn(box, sampling), nullptr, SlabOf(sampling, Rank(), false), {}};
  const auto source = SourceOf(input, bounds);
  if (!Team()) {
    grid.Data = Probe(source, grid.Whole);
    return grid;
  }
  std::vector<Box> boxes(sizes.size());
  std::transform(sizes.begin(), sizes.end(), boxes.begin(),
                 [&](const Size &size) { return BoxRound(grid.Whole, size.Bounds); });
  ProbeInTurns(input, boxes, source, grid);
  return grid;
}

Box BoxRound(vtkDataSet *whole, vtkDataSet *block) { return BoxRound(whole, block->GetBounds()); }

vtkSmartPointer<vtkDataArray> SampleBack(vtkDataSet *whole, vtkDataArray *array, const Box &box,
                                         vtkDataSet *block) {
  const auto source = PartOf(whole, box);
  source->GetPointData()->AddArray(array);
  vtkNew<vtkProbeFilter> probe;
  probe->SetInputData(block);
  probe->SetSourceData(source);
  probe->SetComputeTolerance(false); // the image lies a hair inside the input's bounds
  probe->SetTolerance(1e-4 * whole->GetLength());
  probe->Update();
  return probe->GetOutput()->GetPointData()->GetArray(array->GetName());
}

} // namespace whorl
