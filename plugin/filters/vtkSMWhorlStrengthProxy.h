/**
 * @class vtkSMWhorlStrengthProxy
 * @brief The client's side of a filter that draws lines of one strength; WhorlStrengthProxy in XML.
 *
 * It has the lines drawn as tubes at first. With shared/KeepStrength.xml, it also keeps the property
 * StrengthUsed up to date and carries out the command KeepStrength.
 */
#ifndef vtkSMWhorlStrengthProxy_h
#define vtkSMWhorlStrengthProxy_h

#include "vtkWhorlFiltersModule.h"

#include <vtkSMSourceProxy.h>

class VTKWHORLFILTERS_EXPORT vtkSMWhorlStrengthProxy : public vtkSMSourceProxy {
public:
  static vtkSMWhorlStrengthProxy *New();
  vtkTypeMacro(vtkSMWhorlStrengthProxy, vtkSMSourceProxy);

protected:
  vtkSMWhorlStrengthProxy();

  void PostUpdateData(bool usingCache) override;
  void AddConsumer(vtkSMProperty *property, vtkSMProxy *consumer) override;

private:
  void OnPropertyPushed(vtkObject *, unsigned long, void *name);
};

#endif
