#include "Nodes.h"

#include "Error.h"
#include "GridSpec.h"

#include <vtkDataSetAttributes.h>

#include <algorithm>

namespace whorl {

std::array<whorl_wrap, 3> ChooseWraps(whorl_context *context, const int periodic[3], int end,
                                      const GridInput &grid, int association,
                                      const std::vector<whorl_array> &arrays) {
  const whorl_grid_spec layout = LayoutOf(grid, association);
  const auto given =
      std::find_if(arrays.begin(), arrays.end(), [](const whorl_array &array) { return !array.data; });
  std::array<whorl_wrap, 3> wraps{};
  for (int axis = 0; axis < 3; ++axis) {
    if (periodic[axis]) {
      bool repeated = end == END_REPEATED;
      if (end == END_AUTOMATIC) {
        Require(context, whorl_ends_match(context, &layout, arrays.data(),
                                          static_cast<int>(given - arrays.begin()), axis, &repeated));
      }
      wraps[axis] = repeated ? WHORL_PERIODIC_REPEATED : WHORL_PERIODIC;
    }
  }
  return wraps;
}

std::vector<ArrayView> SetMasks(whorl_mask masks[WHORL_MAX_MASKS], vtkDataSet *data, int association,
                                const std::string &name) {
  std::vector<ArrayView> views;
  const auto add = [&](int where, const std::string &array, unsigned bits, bool optional) {
    if (!optional || data->GetAttributes(where)->GetArray(array.c_str())) {
      views.emplace_back(FindArray(data, where, array, "Mask"));
      masks[views.size() - 1] = {views.back().View, where == Cells ? WHORL_AT_CELLS : WHORL_AT_POINTS, bits};
    }
  };
  if (!name.empty()) {
    add(association, name, 0, false);
  }
  add(Points, "vtkValidPointMask", 0, true);
  add(Points, vtkDataSetAttributes::GhostArrayName(), vtkDataSetAttributes::HIDDENPOINT, true);
  add(Cells, vtkDataSetAttributes::GhostArrayName(), vtkDataSetAttributes::HIDDENCELL, true);
  return views;
}

} // namespace whorl
