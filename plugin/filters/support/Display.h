#ifndef WHORL_PLUGIN_DISPLAY_H
#define WHORL_PLUGIN_DISPLAY_H

#include <vtkSMProxy.h>
#include <vtkSMSessionProxyManager.h>

namespace whorl {

/// Whether a filter's new consumer is a display of geometry that is still being made. Defaults set now give
/// way to the values of a script or a state file, which come later.
inline bool IsNewDisplay(vtkSMProxy *consumer) {
  return !consumer->GetIsSubProxy() && consumer->GetProperty("RenderLinesAsTubes") &&
         !consumer->GetSessionProxyManager()->GetProxyName("representations", consumer);
}

} // namespace whorl

#endif
