/**
 * @class vtkSMWhorlStrengthProxy
 * @brief The client's side of a filter that chooses its own strength and draws lines.
 *
 * It keeps the property StrengthUsed up to date, carries out the command KeepStrength, and has the
 * output's lines drawn as tubes at first. In XML it is a WhorlStrengthProxy, with shared/KeepStrength.xml.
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
