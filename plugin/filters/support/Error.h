#ifndef WHORL_SUPPORT_ERROR_H
#define WHORL_SUPPORT_ERROR_H

#include <whorl/context.h>

#include <stdexcept>
#include <string>

namespace whorl {

/// Ends a filter's execution with a message that names the cause and the remedy.
struct Error : std::runtime_error {
  explicit Error(const std::string &message, whorl_status status = WHORL_INVALID_INPUT)
      : std::runtime_error(message), Status(status) {}
  whorl_status Status;
};

/// Throws the core's message unless `status` is WHORL_OK.
inline void Require(const whorl_context *context, whorl_status status) {
  if (status != WHORL_OK) {
    throw Error(whorl_message(context), status);
  }
}

} // namespace whorl

#endif
