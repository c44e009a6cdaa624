#include "Resample.h"

#include "Error.h"

#include <vtkBoundingBox.h>
#include <vtkCellData.h>
#include <vtkCellDataToPointData.h>
#include <vtkImageData.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkProbeFilter.h>
#include <vtkResampleToImage.h>

#include <algorithm>
#include <cmath>

namespace whorl {

namespace {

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
  if (bytes > static_cast<double>(whorl_host_memory())) {
    throw Error("Resampling needs " + std::to_string(std::llround(std::min(bytes, 1e18) / (1 << 20))) +
                " MiB of memory, which is more than is free. Lower the sampling dimensions.");
  }
}

/// Sampled as they are, cell values would jump at each face, and each jump is a vortex sheet.
vtkSmartPointer<vtkDataSet> WithPointData(vtkDataSet *block) {
  vtkCellData *cellData = block->GetCellData();
  if (cellData->GetNumberOfArrays() == (cellData->HasArray(vtkDataSetAttributes::GhostArrayName()) ? 1 : 0)) {
    return block;
  }
  vtkNew<vtkCellDataToPointData> convert;
  convert->SetInputData(block);
  convert->Update();
  vtkSmartPointer<vtkDataSet> converted = convert->GetOutput();
  if (vtkAbstractArray *ghosts = cellData->GetAbstractArray(vtkDataSetAttributes::GhostArrayName())) {
    converted->GetCellData()->AddArray(ghosts);
  }
  return converted;
}

} // namespace

vtkSmartPointer<vtkDataSet> Resample(vtkDataObject *input, Index3 sampling) {
  const std::vector<vtkDataSet *> blocks = BlocksOf(input);
  vtkBoundingBox box;
  double cells = 0;
  for (vtkDataSet *block : blocks) {
    box.AddBounds(block->GetBounds());
    cells += static_cast<double>(block->GetNumberOfCells());
  }
  if (cells == 0 || !std::isfinite(box.GetDiagonalLength())) {
    throw Error(
        "The input has no cells of finite size to interpolate in. Apply Point Volume Interpolator first.");
  }
  sampling = ChooseSampling(sampling, box, cells);
  RequireMemory(sampling, blocks[0]);

  vtkNew<vtkMultiBlockDataSet> source; // the last block that holds a point wins: in AMR, the finest
  for (vtkDataSet *block : blocks) {
    source->SetBlock(source->GetNumberOfBlocks(), WithPointData(block));
  }
  vtkNew<vtkResampleToImage> resample;
  resample->SetInputDataObject(source);
  resample->SetSamplingDimensions(sampling.data());
  resample->Update();
  vtkNew<vtkImageData> image;
  image->ShallowCopy(resample->GetOutput());
  image->GetCellData()->Initialize(); // vtkValidPointMask says it all
  image->GetPointData()->RemoveArray(vtkDataSetAttributes::GhostArrayName());
  return image;
}

vtkSmartPointer<vtkDataArray> SampleBack(vtkDataSet *image, vtkDataArray *array, vtkDataSet *block) {
  vtkNew<vtkImageData> source;
  source->CopyStructure(image);
  source->GetPointData()->AddArray(array);
  vtkNew<vtkProbeFilter> probe;
  probe->SetInputData(block);
  probe->SetSourceData(source);
  probe->SetComputeTolerance(false); // the image lies a hair inside the input's bounds
  probe->SetTolerance(1e-4 * image->GetLength());
  probe->Update();
  return probe->GetOutput()->GetPointData()->GetArray(array->GetName());
}

} // namespace whorl
