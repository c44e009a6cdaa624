/**
 * @class vtkSMWhorlGridProxy
 * @brief The client's side of a filter that adds an array to a grid; WhorlGridProxy in XML.
 *
 * ParaView would show the result as an outline. This has it coloured by its active scalars instead: a slice
 * through a 3D image, and the surface of anything else.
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
