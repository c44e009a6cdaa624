/**
 * @class vtkSMWhorlGridProxy
 * @brief The client's side of a filter that adds an array to a grid; WhorlGridProxy in XML.
 *
 * ParaView would show the result as an outline. This has it coloured instead: a slice through an image, and
 * the surface of anything else. The property ResultName, or else the hint WhorlResult, names the array.
 */
#ifndef vtkSMWhorlGridProxy_h
#define vtkSMWhorlGridProxy_h

#include "vtkWhorlFiltersModule.h"

#include <vtkSMSourceProxy.h>

class VTKWHORLFILTERS_EXPORT vtkSMWhorlGridProxy : public vtkSMSourceProxy {
public:
  static vtkSMWhorlGridProxy *New();
  vtkTypeMacro(vtkSMWhorlGridProxy, vtkSMSourceProxy);

protected:
  void AddConsumer(vtkSMProperty *property, vtkSMProxy *consumer) override;
};

#endif
