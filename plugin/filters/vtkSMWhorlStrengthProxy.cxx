#include "vtkSMWhorlStrengthProxy.h"

#include "support/Display.h"

#include <vtkCommand.h>
#include <vtkObjectFactory.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMTrace.h>

#include <string_view>

vtkStandardNewMacro(vtkSMWhorlStrengthProxy);

vtkSMWhorlStrengthProxy::vtkSMWhorlStrengthProxy() {
  this->AddObserver(vtkCommand::UpdatePropertyEvent, this, &vtkSMWhorlStrengthProxy::OnPropertyPushed);
}

void vtkSMWhorlStrengthProxy::PostUpdateData(bool usingCache) {
  this->Superclass::PostUpdateData(usingCache);
  this->UpdatePropertyInformation();
}

void vtkSMWhorlStrengthProxy::OnPropertyPushed(vtkObject * /*caller*/, unsigned long /*event*/, void *name) {
  if (!name || std::string_view(static_cast<const char *>(name)) != "KeepStrength") {
    return;
  }
  const double used = vtkSMPropertyHelper(this, "StrengthUsed").GetAsDouble();
  if (used > 0) {
    SM_SCOPED_TRACE(PropertiesModified).arg("proxy", this);
    vtkSMPropertyHelper(this, "Strength").Set(used);
    if (this->GetProperty("StrengthScale")) {
      vtkSMPropertyHelper(this, "StrengthScale").Set(1.0);
    }
    this->UpdateVTKObjects();
  }
}

void vtkSMWhorlStrengthProxy::AddConsumer(vtkSMProperty *property, vtkSMProxy *consumer) {
  this->Superclass::AddConsumer(property, consumer);
  if (!whorl::IsNewDisplay(consumer)) {
    return;
  }
  vtkSMPropertyHelper(consumer, "RenderLinesAsTubes").Set(1);
  vtkSMPropertyHelper(consumer, "LineWidth").Set(3.0);
  vtkSMPropertyHelper(consumer, "RenderPointsAsSpheres").Set(1);
  vtkSMPropertyHelper(consumer, "PointSize").Set(8.0);
}
