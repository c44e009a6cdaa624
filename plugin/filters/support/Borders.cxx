#include "Borders.h"

#include "Arrays.h"

#include <vtkCellData.h>
#include <vtkCellDataToPointData.h>
#include <vtkDoubleArray.h>
#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkStaticPointLocator.h>

#include <algorithm>
#include <cmath>

namespace whorl {

namespace {

/// A row describes a point: its block's place, its position, its number of cells, and their sums.
enum { PlaceColumn, PositionColumn, CountColumn = PositionColumn + 3, FirstSum };

vtkSmartPointer<vtkDataSet> Averaged(vtkDataSet *block) {
  auto copy = vtk::TakeSmartPointer(block->NewInstance());
  vtkAbstractArray *ghosts = block->GetCellData()->GetAbstractArray(vtkDataSetAttributes::GhostArrayName());
  if (block->GetCellData()->GetNumberOfArrays() == (ghosts ? 1 : 0)) {
    copy->ShallowCopy(block);
    return copy;
  }
  vtkNew<vtkCellDataToPointData> convert;
  convert->SetInputData(block);
  convert->Update();
  copy->ShallowCopy(convert->GetOutput());
  if (ghosts) {
    copy->GetCellData()->AddArray(ghosts);
  }
  return copy;
}

/// How many of the block's own cells touch each point.
std::vector<int> CellsAtPoints(vtkDataSet *block) {
  std::vector<int> counts(block->GetNumberOfPoints());
  const uint8_t *flags = GhostFlagsOf(block, vtkDataObject::CELL);
  vtkNew<vtkIdList> corners;
  for (vtkIdType cell = 0; cell < block->GetNumberOfCells(); ++cell) {
    if (!flags || !(flags[cell] & (vtkDataSetAttributes::DUPLICATECELL | vtkDataSetAttributes::HIDDENCELL))) {
      block->GetCellPoints(cell, corners);
      std::for_each(corners->begin(), corners->end(), [&](vtkIdType point) { ++counts[point]; });
    }
  }
  return counts;
}

/// This rank's points that another rank may have too.
class Border {
public:
  explicit Border(std::vector<vtkDataArray *> models) : Models(std::move(models)) {
    int width = FirstSum;
    for (vtkDataArray *model : this->Models) {
      width += model->GetNumberOfComponents();
    }
    this->Rows->SetNumberOfComponents(width);
    this->Positions->SetDataTypeToDouble();
  }

  void Add(const Block &block, vtkDataSet *averaged, const std::vector<vtkBoundingBox> &neighbours) {
    std::vector<vtkDataArray *> &arrays = this->Averages.emplace_back();
    for (vtkDataArray *model : this->Models) { // VTK averages no ids
      vtkDataArray *array = averaged->GetPointData()->GetArray(model->GetName());
      arrays.push_back(array == block.Own->GetPointData()->GetArray(model->GetName()) ? nullptr : array);
    }
    const std::vector<int> counts = CellsAtPoints(block.Own);
    std::vector<double> row(this->Rows->GetNumberOfComponents());
    row[PlaceColumn] = block.Place;
    for (vtkIdType id = 0; id < averaged->GetNumberOfPoints(); ++id) {
      averaged->GetPoint(id, &row[PositionColumn]);
      const auto holds = [&](const vtkBoundingBox &box) {
        return box.ContainsPoint(&row[PositionColumn]) != 0;
      };
      if (counts[id] > 0 && std::any_of(neighbours.begin(), neighbours.end(), holds)) {
        row[CountColumn] = 1;
        this->ForEachArray(arrays, [&](vtkDataArray *array, int column) { array->GetTuple(id, &row[column]); });
        std::for_each(row.begin() + CountColumn, row.end(), [&](double &value) { value *= counts[id]; });
        this->Rows->InsertNextTuple(row.data());
        this->Positions->InsertNextPoint(&row[PositionColumn]);
        this->Points.push_back({this->Averages.size() - 1, id, row});
      }
    }
  }

  /// Collective. In each turn a rank reads the rows of one other, if it is among its `neighbours`.
  void Exchange(const std::vector<bool> &neighbours, double tolerance) {
    vtkNew<vtkPolyData> cloud;
    cloud->SetPoints(this->Positions);
    vtkNew<vtkStaticPointLocator> locator;
    locator->SetDataSet(cloud);
    vtkNew<vtkIdList> near;
    std::vector<Box> lists;
    for (const std::vector<vtkIdType> &count : GatherLists<vtkIdType>({this->Rows->GetNumberOfTuples()})) {
      lists.push_back(
          {{lists.empty() ? 0 : lists.back().first[0] + lists.back().count[0]}, {count[0], 1, 1}, {}});
    }
    for (int turn = 1; turn < RankCount(); ++turn) {
      const int other = (Rank() + turn) % RankCount();
      const Box read = neighbours[other] && !this->Points.empty() ? lists[other] : Box{};
      const auto rows = NewArrayLike(this->Rows, TuplesIn(read));
      Move(this->Rows, this->Rows, lists[Rank()], rows, read);
      for (vtkIdType index = 0; index < rows->GetNumberOfTuples(); ++index) {
        const double *row = rows->GetTuple(index);
        locator->FindPointsWithinRadius(tolerance, row + PositionColumn, near);
        for (const vtkIdType point : *near) {
          std::vector<double> &sums = this->Points[point].Sums;
          if (sums[PlaceColumn] == row[PlaceColumn]) {
            std::transform(sums.begin() + CountColumn, sums.end(), row + CountColumn,
                           sums.begin() + CountColumn, std::plus<>());
          }
        }
      }
    }
  }

  void WriteMeans() {
    for (Point &point : this->Points) {
      const double count = point.Sums[CountColumn];
      std::for_each(point.Sums.begin(), point.Sums.end(), [&](double &sum) { sum /= count; });
      this->ForEachArray(this->Averages[point.Block], [&](vtkDataArray *array, int column) {
        array->SetTuple(point.Id, &point.Sums[column]);
      });
    }
  }

private:
  struct Point {
    size_t Block;
    vtkIdType Id;
    std::vector<double> Sums;
  };

  template <class Visit>
  void ForEachArray(const std::vector<vtkDataArray *> &arrays, const Visit &visit) const {
    for (int index = 0, column = FirstSum; index < static_cast<int>(arrays.size()); ++index) {
      if (arrays[index]) {
        visit(arrays[index], column);
      }
      column += this->Models[index]->GetNumberOfComponents();
    }
  }

  std::vector<vtkDataArray *> Models;
  std::vector<std::vector<vtkDataArray *>> Averages; ///< of each block
  vtkNew<vtkDoubleArray> Rows;
  vtkNew<vtkPoints> Positions;
  std::vector<Point> Points;
};

/// Filters round the points that two pieces share to single precision, each in its own way.
double ToleranceIn(const std::vector<vtkBoundingBox> &bounds) {
  double largest = 0;
  for (const vtkBoundingBox &box : bounds) {
    for (int side = 0; side < 6; ++side) {
      largest = std::max(largest, std::abs(box.GetBound(side)));
    }
  }
  return 4e-7 * largest;
}

} // namespace

std::vector<vtkSmartPointer<vtkDataSet>> WithPointData(const Survey &input,
                                                       std::vector<vtkBoundingBox> bounds) {
  std::vector<vtkDataArray *> models = input.CommonArrays(vtkDataObject::CELL);
  if (!models.empty() && models.back()->GetName() == std::string(vtkDataSetAttributes::GhostArrayName())) {
    models.pop_back();
  }
  const bool shares = Team() && !models.empty();
  const double tolerance = ToleranceIn(bounds);
  for (vtkBoundingBox &box : bounds) {
    box.Inflate(tolerance);
  }
  Border border(models);
  const std::vector<Block> &blocks = input.Blocks();
  std::vector<vtkSmartPointer<vtkDataSet>> averaged;
  std::vector<bool> ranks(RankCount());
  for (size_t own = 0; own < blocks.size(); ++own) {
    if (!blocks[own].Own) {
      continue;
    }
    averaged.push_back(Averaged(blocks[own].Own));
    std::vector<vtkBoundingBox> neighbours;
    for (size_t other = 0; shares && other < blocks.size(); ++other) {
      if (!blocks[other].Own && blocks[other].Place == blocks[own].Place &&
          bounds[other].Intersects(bounds[own])) {
        neighbours.push_back(bounds[other]);
        ranks[blocks[other].Rank] = true;
      }
    }
    if (!neighbours.empty()) {
      border.Add(blocks[own], averaged.back(), neighbours);
    }
  }
  if (shares) {
    border.Exchange(ranks, tolerance);
    border.WriteMeans();
  }
  return averaged;
}

} // namespace whorl
