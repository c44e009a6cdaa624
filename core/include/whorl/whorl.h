/* Everything in Whorl's C interface. */
#ifndef WHORL_WHORL_H
#define WHORL_WHORL_H

#include "algebra.h"
#include "array.h"
#include "clebsch.h"
#include "context.h"
#include "field.h"
#include "filaments.h"
#include "flow.h"
#include "grid.h"
#include "grid_reduce.h"
#include "lines.h"
#include "operator.h"
#include "solvers.h"
#include "team.h"
#include "tensor.h"

#endif
