#include "vtkSMWhorlGridProxy.h"

#include "support/Display.h"

#include <vtkDataObject.h>
#include <vtkDataSetAttributes.h>
#include <vtkObjectFactory.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVDataSetAttributesInformation.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>

vtkStandardNewMacro(vtkSMWhorlGridProxy);

void vtkSMWhorlGridProxy::AddConsumer(vtkSMProperty *property, vtkSMProxy *consumer) {
  this->Superclass::AddConsumer(property, consumer);
  if (!whorl::IsNewDisplay(consumer)) {
    return;
  }
  vtkPVDataInformation *data = this->GetDataInformation();
  for (const int association : {vtkDataObject::CELL, vtkDataObject::POINT}) {
    if (auto *scalars = data->GetAttributeInformation(association)
                            ->GetAttributeInformation(vtkDataSetAttributes::SCALARS)) {
      const bool image = !data->IsCompositeDataSet() && data->DataSetTypeIsA("vtkImageData");
      vtkSMPropertyHelper(consumer, "Representation").Set(image ? "Slice" : "Surface");
      consumer->GetProperty("Representation")->Modified(); // else a value equal to the default is replaced
      vtkSMPropertyHelper(consumer, "ColorArrayName").SetInputArrayToProcess(association, scalars->GetName());
    }
  }
}
