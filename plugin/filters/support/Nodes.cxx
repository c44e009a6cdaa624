#include "Nodes.h"

#include <vtkDataSetAttributes.h>

namespace whorl {

std::array<whorl_wrap, 3> ChooseWraps(const int periodic[3], int end, const whorl_array *arrays, int count,
                                      Index3 shape) {
  whorl_grid_spec spec{};
  std::copy(shape.begin(), shape.end(), spec.points);
  std::array<whorl_wrap, 3> wraps{};
  for (int axis = 0; axis < 3; ++axis) {
    if (periodic[axis]) {
      bool repeated = end == END_REPEATED;
      if (end == END_AUTOMATIC) {
        whorl_context *context = nullptr;
        whorl_context_create(WHORL_DEVICE_CPU, 0, &context);
        whorl_ends_match(context, &spec, arrays, count, axis, &repeated);
        whorl_context_destroy(context);
      }
      wraps[axis] = repeated ? WHORL_PERIODIC_REPEATED : WHORL_PERIODIC;
    }
  }
  return wraps;
}

std::vector<ArrayView> SetMasks(whorl_mask masks[WHORL_MAX_MASKS], vtkDataSet *data, int association,
                                const std::string &name) {
  constexpr int Points = vtkDataObject::POINT, Cells = vtkDataObject::CELL;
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
