/* Reads arrays whose number type is known only at run time. */
#ifndef WHORL_KERNELS_TYPED_H
#define WHORL_KERNELS_TYPED_H

#include "prelude.h"

/* In the order of whorl_type. */
#define NUMBER_TYPES(X) \
  X(FLOAT32, float) \
  X(FLOAT64, double) \
  X(INT8, int8_t) \
  X(UINT8, uint8_t) \
  X(INT16, int16_t) \
  X(UINT16, uint16_t) \
  X(INT32, int32_t) \
  X(UINT32, uint32_t) \
  X(INT64, int64_t) \
  X(UINT64, uint64_t)

#define TYPE_NAME(name, type) TYPE_##name,
enum { NUMBER_TYPES(TYPE_NAME) };

typedef struct {
  const void *data;
  int type;
  int components;
} typed_array;

INLINE double typed_load(typed_array array, int64_t tuple, int component) {
  const int64_t at = tuple * array.components + component;
  if (array.type == TYPE_FLOAT32) { /* ahead of the jump table */
    return ((const float *)array.data)[at];
  }
#define LOAD_CASE(name, type) \
  case TYPE_##name: \
    return (double)((const type *)array.data)[at];
  switch (array.type) {
    NUMBER_TYPES(LOAD_CASE)
  default:
    return 0;
  }
}

INLINE bool is_finite(double x) { return x - x == 0; }

#endif
