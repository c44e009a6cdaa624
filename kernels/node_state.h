/* Why a node has no vector, while a flow is being read. */
#ifndef WHORL_KERNELS_NODE_STATE_H
#define WHORL_KERNELS_NODE_STATE_H

enum {
  NODE_VALID = 0,
  NODE_MISSING = 1, /* its vector is not finite */
  NODE_MASKED = 2,
  NODE_GAP = 4 /* it was one of those, and is to be filled from its neighbours */
};

#endif
