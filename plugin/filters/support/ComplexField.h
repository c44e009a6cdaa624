// The Field and FieldImaginary properties.
#ifndef WHORL_SUPPORT_COMPLEXFIELD_H
#define WHORL_SUPPORT_COMPLEXFIELD_H

#include "vtkWhorlAlgorithm.h"

namespace whorl {

/// `chosen` if it has a name, else the input's only array of 2 components that is not named `vectors`.
vtkWhorlAlgorithm::Selection FieldOrDefault(const vtkWhorlAlgorithm::Selection &chosen, const Survey &input,
                                            const std::string &vectors);

} // namespace whorl

#endif
