#include "vtkSMWhorlGridProxy.h"

#include "support/Display.h"

#include <vtkDataObject.h>
#include <vtkObjectFactory.h>
#include <vtkPVDataInformation.h>
#include <vtkPVXMLElement.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>

#include <string>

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
  const std::string result =
      this->GetProperty("ResultName")
          ? vtkSMPropertyHelper(this, "ResultName").GetAsString()
          : this->GetHints()->FindNestedElementByName("WhorlResult")->GetAttribute("name");
  for (const int association : {vtkDataObject::CELL, vtkDataObject::POINT}) {
    if (data->GetArrayInformation(result.c_str(), association)) {
      vtkSMPropertyHelper(consumer, "Representation").Set(volume ? "Slice" : "Surface");
      consumer->GetProperty("Representation")->Modified(); // else a value equal to the default is replaced
      vtkSMPropertyHelper(consumer, "ColorArrayName").SetInputArrayToProcess(association, result.c_str());
    }
  }
}
