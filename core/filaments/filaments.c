#include "flow/flow.h"
#include <whorl/filaments.h>
whorl_filament_options whorl_filament_defaults(void) { return (whorl_filament_options){.strength_scale = 1}; }
whorl_status whorl_filaments_extract(const whorl_flow *flow, const whorl_filament_options *options,
                                     whorl_filaments *result) {
  (void)options;
  (void)result;
  return whorl_fail(flow->grid->context, WHORL_INVALID_INPUT, "This build cannot extract filaments.");
}
