/* Complex fields on a grid's nodes, one value for each of whorl_grid_tuples(). */
#ifndef WHORL_FIELD_H
#define WHORL_FIELD_H

#include "array.h"

/* A field that is read. */
typedef struct {
  whorl_array values;    /* 2 components, real and imaginary; or 1, the real part */
  whorl_array imaginary; /* optional, beside `values` of 1 component */
} whorl_field;

/* Room for a field that is written: two numbers a tuple, in the precision of the work. */
typedef struct {
  void *data;
  whorl_location location;
} whorl_field_buffer;

#endif
