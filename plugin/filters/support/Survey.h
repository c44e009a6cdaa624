// What a filter's input holds on all ranks, so that all decide alike, whatever their own share.
#ifndef WHORL_SUPPORT_SURVEY_H
#define WHORL_SUPPORT_SURVEY_H

#include "Box.h"
#include "Team.h"

#include <string>

class vtkDataSetAttributes;

namespace whorl {

/// A data set with points, or one rank's piece of it.
struct Block {
  /// The same on all ranks: its kind, its arrays without tuples, and a grid's structure, but for the points of
  /// a curvilinear one. On one rank, the block itself.
  vtkSmartPointer<vtkDataSet> Outline;
  vtkDataSet *Own; ///< null if another rank has it
  int Rank;
  unsigned Place; ///< in the composite data set; the pieces or partitions of one block share it
};

class Survey {
public:
  /// Collective.
  explicit Survey(vtkDataObject *input);

  vtkDataObject *Input() const { return this->Data; }
  /// In the input's order, then by rank.
  const std::vector<Block> &Blocks() const { return this->All; }
  /// Whether the blocks are all pieces of the same one.
  bool IsOneBlock() const { return !this->All.empty() && this->All.front().Place == this->All.back().Place; }
  /// The outline of the first block, or of a table; null if the input has neither.
  vtkDataObject *Model() const { return this->All.empty() ? this->Table.Get() : this->All[0].Outline.Get(); }
  /// The points along each axis of the first block, with all its pieces; nothing if it is no structured grid.
  std::optional<Index3> ModelDimensions() const;

  /// A script that gives only a name leaves the association at points. If the name is found only on the other
  /// side, that is meant.
  int WhereIs(int association, const std::string &name) const;
  /// The outlines of the numeric arrays that all blocks have, and of the ghost flags if any has them.
  std::vector<vtkDataArray *> CommonArrays(int association) const;

  /// Collective. What `measure` finds for each block, on the rank that has it.
  template <class T> std::vector<T> Each(const std::function<T(vtkDataSet *)> &measure) const {
    std::vector<int> owners;
    std::vector<T> own;
    for (const Block &block : this->All) {
      owners.push_back(block.Rank);
      if (block.Own) {
        own.push_back(measure(block.Own));
      }
    }
    return GatherItems(owners, own);
  }
  /// This rank's blocks by their index, and then -1s, up to the most that any rank has.
  std::vector<int> Rounds() const;

  /// Adds an array, as the active vectors if those of the first block have its name.
  void AddLikeModel(vtkDataArray *array, int association, vtkDataSet *to) const;

private:
  vtkSmartPointer<vtkDataObject> Data, Table;
  std::vector<Block> All;
};

/// This rank's data sets in `input` that have points.
std::vector<vtkDataSet *> BlocksOf(vtkDataObject *input);

} // namespace whorl

#endif
