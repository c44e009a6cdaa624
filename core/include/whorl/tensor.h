/* Broadcasts and reductions on the caller's arrays, on the host or the device.
 *
 * A call computes in the precision of its result, and converts inputs of any other type. A result may
 * overlap its inputs. On a context made with WHORL_DEVICE_AUTO, a call whose arrays are all on the
 * host runs on the CPU, which is done before the bus would be. */
#ifndef WHORL_TENSOR_H
#define WHORL_TENSOR_H

#include "array.h"

enum { WHORL_MAX_RANK = 4 };

typedef enum {
  WHORL_ROW_MAJOR,    /* contiguous; the last axis runs fastest */
  WHORL_COLUMN_MAJOR, /* the same, but the last two axes, which span a matrix, change places in memory */
  WHORL_STRIDED
} whorl_storage_order;

/* A view of an array of up to four axes. Start from zeros. An input is only read. */
typedef struct whorl_tensor {
  void *data; /* aligned as one number of `type` */
  whorl_type type;
  bool is_complex; /* each entry is two numbers: real, then imaginary */
  whorl_location location;
  int rank;
  int64_t shape[WHORL_MAX_RANK];
  whorl_storage_order order;
  int64_t strides[WHORL_MAX_RANK]; /* for WHORL_STRIDED: in entries, of any sign */
} whorl_tensor;

typedef enum {
  WHORL_ADD,
  WHORL_SUBTRACT,
  WHORL_MULTIPLY,
  WHORL_DIVIDE,
  WHORL_MINIMUM, /* of real numbers; NaN if either is */
  WHORL_MAXIMUM,
  WHORL_POWER,
  WHORL_REPEAT /* the result is b; a may be NULL */
} whorl_operation;

/* result = a (operation) b. As in NumPy, shapes are matched from the last axis, and an input is repeated
 * along the axes that it lacks or on which it has one entry. */
WHORL_API whorl_status whorl_broadcast(whorl_context *context, whorl_operation operation, const whorl_tensor *a,
                                       const whorl_tensor *b, const whorl_tensor *result);

typedef enum {
  WHORL_REDUCE_MEAN,
  WHORL_REDUCE_SUM,
  WHORL_REDUCE_MINIMUM, /* of real numbers */
  WHORL_REDUCE_MAXIMUM,
  WHORL_REDUCE_RMS,     /* sqrt(mean |x|^2): real */
  WHORL_REDUCE_VARIANCE /* mean |x - mean x|^2: real */
} whorl_reduction;

/* An entry's weight is the product of those given. Start from zeros. */
typedef struct {
  const double *along[WHORL_MAX_RANK]; /* on the host, one for each index of a reduced axis; not negative */
  whorl_tensor each;                   /* real, and repeated to the array's shape as in a broadcast */
} whorl_weights;

/* Reduces the axes that the result lacks, or on which it has one entry. Sums are formed in double
 * precision. Numbers that are not finite, or whose weight is not positive, are left out; where that
 * leaves none, a sum is 0 and any other result NaN. `weights` may be NULL. */
WHORL_API whorl_status whorl_reduce(whorl_context *context, whorl_reduction reduction, const whorl_tensor *a,
                                    const whorl_weights *weights, const whorl_tensor *result);

#endif
