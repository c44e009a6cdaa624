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
  const int *extent = data->GetExtent();
  const bool volume = !data->IsCompositeDataSet() && data->DataSetTypeIsA("vtkImageData") &&
                      extent[0] < extent[1] && extent[2] < extent[3] && extent[4] < extent[5];
  for (const int association : {vtkDataObject::CELL, vtkDataObject::POINT}) {
    if (auto *scalars = data->GetAttributeInformation(association)
                            ->GetAttributeInformation(vtkDataSetAttributes::SCALARS)) {

      vtkSMPropertyHelper(consumer, "Representation").Set(volume ? "Slice" : "Surface");
      consumer->GetProperty("Representation")->Modified(); // else a value equal to the default is replaced
      vtkSMPropertyHelper(consumer, "ColorArrayName").SetInputArrayToProcess(association, scalars->GetName());
    }
  }
}
