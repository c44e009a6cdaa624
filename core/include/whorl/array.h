/* A view of the caller's numbers. */
#ifndef WHORL_ARRAY_H
#define WHORL_ARRAY_H

#include "context.h"

typedef enum {
  WHORL_FLOAT32,
  WHORL_FLOAT64,
  WHORL_INT8,
  WHORL_UINT8,
  WHORL_INT16,
  WHORL_UINT16,
  WHORL_INT32,
  WHORL_UINT32,
  WHORL_INT64,
  WHORL_UINT64
} whorl_type;

/* On a CPU context the two are the same. */
typedef enum { WHORL_ON_HOST, WHORL_ON_DEVICE } whorl_location;

/* Tuples of `components` numbers, interleaved and contiguous. On a grid, x runs fastest.
 * The memory is only read, and only during the call that it is passed to. */
typedef struct {
  const void *data;
  whorl_type type;
  int components;
  whorl_location location;
} whorl_array;

/* Bytes a number; 0 for an unknown type. */
WHORL_API size_t whorl_type_size(whorl_type type);

#endif
