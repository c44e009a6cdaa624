/* Declares kernels. A header in sets/ defines an argument struct NAME_args and an INLINE function
 * NAME, then states how to launch it:
 *
 *   SITE_KERNEL(NAME)         void NAME(const NAME_args *, site)                  each node of args->lattice
 *   FIELD_KERNEL(NAME)        cplx NAME(const NAME_args *, site)                  the same, into args->out
 *   SITE_SUM_KERNEL(NAME, N)  void NAME(const NAME_args *, site, double *sums)    adds to N sums
 *   NODE_KERNEL(NAME)         void NAME(const NAME_args *, int64_t)               each node, by its index alone
 *   NODE_SUM_KERNEL(NAME, N)  void NAME(const NAME_args *, int64_t, double *sums)
 *   ITEM_KERNEL(NAME)         void NAME(const NAME_args *, int64_t)               0 .. args->count - 1
 *   CUSTOM_KERNEL(NAME)       launchers written with LAUNCHER(NAME) in cpu/SET.h and cuda/SET.cuh
 *
 * REPEATED_SITE_KERNEL and REPEATED_FIELD_KERNEL make args->repeats passes, and between them change a copy
 * of the arguments with HOST_INLINE void NAME_next(NAME_args *). On a small lattice that is one GPU launch.
 *
 * Calls run in any order and at once. A field kernel is the fastest form of a stencil: it must write
 * nothing, may read args->out at its own node only, and may be evaluated twice. Sums are added in an
 * order that depends on the sizes alone, and span the engine's ranks. Each rank visits the nodes that it owns.
 *
 * Included from the core, each line yields run_NAME(engine, &args), with a third argument for the
 * sums. Included after cpu/launch.h or cuda/launch.cuh, it yields that back end's launcher. */
#ifndef WHORL_KERNELS_KERNEL_H
#define WHORL_KERNELS_KERNEL_H

#include "backend.h"
#include "lattice.h"

#define WHORL_JOIN_(name, variant) whorl_launch_##name##_##variant
#define WHORL_JOIN(name, variant) WHORL_JOIN_(name, variant)

#ifndef WHORL_VARIANT

#include "targets.h"

#define DECLARE_TARGET(name, target, column) \
  whorl_launcher WHORL_JOIN(name, target##_f32), WHORL_JOIN(name, target##_f64);
#define TABLE_COLUMN(name, target, column) \
  [column] = {WHORL_JOIN(name, target##_f32), WHORL_JOIN(name, target##_f64)},

#define KERNEL_TABLE(name) \
  WHORL_TARGETS(DECLARE_TARGET, name) \
  INLINE void dispatch_##name(whorl_engine engine, const name##_args *args, double *sums) { \
    static whorl_launcher *const table[WHORL_TARGET_COUNT][2] = {WHORL_TARGETS(TABLE_COLUMN, name)}; \
    if (engine.backend->fault == WHORL_FAULT_NONE) { \
      table[engine.backend->target][engine.is_double](engine.backend, args, sums); \
    } \
  }

#define CUSTOM_KERNEL(name) \
  KERNEL_TABLE(name) \
  INLINE void run_##name(whorl_engine engine, const name##_args *args) { dispatch_##name(engine, args, NULL); }
#define SITE_KERNEL(name) CUSTOM_KERNEL(name)
#define FIELD_KERNEL(name) CUSTOM_KERNEL(name)
#define REPEATED_SITE_KERNEL(name) CUSTOM_KERNEL(name)
#define REPEATED_FIELD_KERNEL(name) CUSTOM_KERNEL(name)
#define NODE_KERNEL(name) CUSTOM_KERNEL(name)
#define ITEM_KERNEL(name) CUSTOM_KERNEL(name)

/* The sums are 0 after a fault. */
#define SITE_SUM_KERNEL(name, terms) \
  KERNEL_TABLE(name) \
  INLINE void run_##name(whorl_engine engine, const name##_args *args, double sums[static(terms)]) { \
    for (int term = 0; term < (terms); ++term) { \
      sums[term] = 0; \
    } \
    dispatch_##name(engine, args, sums); \
    if (engine.ranks) { \
      engine.ranks->add_up(engine.ranks, sums, terms); \
    } \
  }
#define NODE_SUM_KERNEL(name, terms) SITE_SUM_KERNEL(name, terms)

#endif

#endif
