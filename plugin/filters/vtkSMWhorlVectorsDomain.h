/**
 * @class vtkSMWhorlVectorsDomain
 * @brief Lists the arrays that can be a vector field; WhorlVectorsDomain in XML.
 *
 * An array of two components is one only on a single layer. Elsewhere it is left out, so that ParaView
 * does not take it as the default.
 */
#ifndef vtkSMWhorlVectorsDomain_h
#define vtkSMWhorlVectorsDomain_h

#include "vtkWhorlFiltersModule.h"

#include <vtkSMArrayListDomain.h>

class VTKWHORLFILTERS_EXPORT vtkSMWhorlVectorsDomain : public vtkSMArrayListDomain {
public:
  static vtkSMWhorlVectorsDomain *New();
  vtkTypeMacro(vtkSMWhorlVectorsDomain, vtkSMArrayListDomain);

protected:
  bool IsFilteredArray(vtkPVDataInformation *data, int association, const char *name) override;
};

#endif
