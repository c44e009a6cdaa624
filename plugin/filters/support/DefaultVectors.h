// Finds the vector field when the user has named none.
#ifndef WHORL_SUPPORT_DEFAULTVECTORS_H
#define WHORL_SUPPORT_DEFAULTVECTORS_H

#include <string>
#include <vector>

namespace whorl {

class Survey;

/// One array of vectors, or one scalar array for each component.
struct VectorArrays {
  int Association = 0;
  std::vector<std::string> Names;
};

/// The active vectors; else the only array of vectors; else the only scalars named like U_x, U_y, U_z
/// or u, v, w. Throws if there is none, or no single answer.
VectorArrays DefaultVectors(const Survey &input);

} // namespace whorl

#endif
