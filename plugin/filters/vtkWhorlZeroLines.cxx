#include "vtkWhorlZeroLines.h"

#include "support/ComplexField.h"
#include "support/GridSpec.h"
#include "support/Lines.h"
#include "support/Nodes.h"

#include <vtkInformation.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>

vtkStandardNewMacro(vtkWhorlZeroLines);

int vtkWhorlZeroLines::FillOutputPortInformation(int /*port*/, vtkInformation *info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), "vtkPolyData");
  return 1;
}

void vtkWhorlZeroLines::Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  const whorl::Survey input(vtkDataObject::GetData(inputs[0]));
  const std::string vectors = this->Selected(VECTORS_SLOT).Name;
  const Selection field = whorl::FieldOrDefault(this->Selected(FIELD_SLOT, input), input, vectors);
  const Selection imaginary = this->Selected(FIELD_IMAGINARY_SLOT, input);
  if (!vectors.empty() || this->GetUseComponents()) {
    this->Trace(this->LoadFlow(input, {field, imaginary}), input, field, outputs);
    return;
  }
  const int association = field.Association == vtkDataObject::CELL ? vtkDataObject::CELL : vtkDataObject::POINT;
  const whorl::GridInput joined(input, association, std::nullopt);
  vtkDataSet *data = joined.Data();
  const whorl::ArrayView views[2] = {NodeArray(data, association, field),
                                     NodeArray(data, association, imaginary)};
  const whorl::GridSpec spec(joined, association,
                             whorl::ChooseWraps(this->Context(), this->GetPeriodic(), this->GetPeriodicEnd(),
                                                joined, association, {views[0].View, views[1].View}));
  const whorl_grid_spec described = spec.Get();
  whorl_grid *grid = nullptr;
  this->Check(whorl_grid_create(this->Context(), &described, &grid));
  const std::unique_ptr<whorl_grid, void (*)(whorl_grid *)> owner(grid, whorl_grid_destroy);
  this->Trace({&joined, association, grid, nullptr}, input, field, outputs);
}

void vtkWhorlZeroLines::Trace(const LoadedFlow &loaded, const whorl::Survey &input, const Selection &field,
                              vtkInformationVector *outputs) {
  vtkDataSet *data = loaded.Input->Data();
  const whorl::ArrayView values = NodeArray(data, loaded.Association, field);
  const whorl::ArrayView imaginary =
      NodeArray(data, loaded.Association, this->Selected(FIELD_IMAGINARY_SLOT, input));
  whorl_zero_line_spec spec{{values.View, imaginary.View},
                            {},
                            static_cast<whorl_precision>(this->GetPrecision()),
                            loaded.Flow,
                            this->Strength};
  const Selection mask = this->Selected(MASK_SLOT, input);
  const std::vector<whorl::ArrayView> masks = whorl::SetMasks(spec.masks, data, mask.Association, mask.Name);

  whorl_lines found{};
  const std::unique_ptr<whorl_lines, void (*)(whorl_lines *)> owner(&found, whorl_lines_free);
  this->Check(whorl_zero_lines(loaded.Grid, &spec, &found));
  vtkPolyData *lines = vtkPolyData::GetData(outputs);
  whorl::WriteLines(this->Context(), found, loaded.Grid, data->GetAttributes(loaded.Association), lines);
  whorl::AddField(lines, "Strength", {this->Strength});
}
