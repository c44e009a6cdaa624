/* The OpenMP launchers. Each kernel set is compiled with them once per vector width and precision. */
#ifndef WHORL_KERNELS_CPU_LAUNCH_H
#define WHORL_KERNELS_CPU_LAUNCH_H

#include "kernel.h"

#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

#ifdef __AVX512F__
enum { LANES = 64 / sizeof(real) };
#else
enum { LANES = 32 / sizeof(real) };
#endif
enum { STRIP = 64 }; /* sites whose terms are summed side by side */
enum { FIELD_STRIP = 512 };

#define LAUNCHER(name) \
  whorl_launcher WHORL_JOIN(name, WHORL_VARIANT); \
  void WHORL_JOIN(name, WHORL_VARIANT)(whorl_backend * backend __attribute__((unused)), const void *args, \
                                       double *sums __attribute__((unused)))

/* Runs `work` over 0 .. count - 1 in pieces, on all threads if the `weight` in points repays waking
 * them. Each piece adds to its own `terms` sums, which are then added in order. */
typedef void whorl_cpu_work(const void *args, int64_t begin, int64_t end, double *sums);
void whorl_cpu_run(whorl_cpu_work *work, const void *args, int64_t count, int64_t weight, int terms,
                   double *sums);

INLINE void run_rows(whorl_cpu_work *work, const void *args, const whorl_lattice *lattice, int terms,
                     double *sums) {
  const int64_t rows = (int64_t)lattice_span(lattice, 1) * lattice_span(lattice, 2);
  whorl_cpu_run(work, args, rows, rows * lattice->n[0], terms, sums);
}

INLINE site row_site(const whorl_lattice *lattice, int64_t row, int i) {
  const int height = lattice_span(lattice, 1);
  return site_at(lattice, i, (int)(row % height) + lattice->low[1], (int)(row / height) + lattice->low[2]);
}

/* Site i of the row that starts at `first`, away from both ends: every index is linear in i. */
INLINE site inner_site(site first, int i) {
  site s = first;
  s.at[0] = i;
  s.index = first.index + i;
  FOR_AXES(axis) {
    s.up[axis] = axis == 0 ? s.index + 1 : first.up[axis] + i;
    s.down[axis] = axis == 0 ? s.index - 1 : first.down[axis] + i;
  }
  s.has_up[0] = s.has_down[0] = true;
  s.at_seam[0] = false;
  return s;
}

/* The first and the last site of a row; they are one if the row has one site. */
#define FOR_ROW_ENDS(i, last) for (int i = 0; (i) <= (last); (i) += int_max(last, 1)) /* NOLINT */

#define WORK(name) \
  static void name##_work(const void *args, int64_t begin, int64_t end, double *sums __attribute__((unused)))

#define ADD_TERMS(terms, lanes, lane, call) \
  { \
    double added[terms] = {0}; \
    call; \
    UNROLL for (int term = 0; term < (terms); ++term) { (lanes)[term][lane] += added[term]; } \
  }

INLINE void add_lanes(double (*lanes)[STRIP], int terms, double *sums) {
  for (int term = 0; term < terms; ++term) {
    for (int lane = 0; lane < STRIP; ++lane) {
      sums[term] += lanes[term][lane];
    }
  }
}

#define SITE_WORK(name) \
  WORK(name) { \
    const name##_args a = *(const name##_args *)args; \
    const int last = a.lattice.n[0] - 1; \
    for (int64_t row = begin; row < end; ++row) { \
      const site first = row_site(&a.lattice, row, 0); \
      INDEPENDENT for (int i = 1; i < last; ++i) { name(&a, inner_site(first, i)); } \
      FOR_ROW_ENDS(i, last) { \
        name(&a, site_at(&a.lattice, i, first.at[1], first.at[2])); \
      } \
    } \
  }

/* Results wait in a strip, so that the last vector of a row may overlap the one before it and no
 * scalar remainder is left. */
#define FIELD_WORK(name) \
  WORK(name) { \
    const name##_args a = *(const name##_args *)args; \
    const int last = a.lattice.n[0] - 1; \
    real re[FIELD_STRIP + LANES], im[FIELD_STRIP + LANES]; \
    for (int64_t row = begin; row < end; ++row) { \
      const site first = row_site(&a.lattice, row, 0); \
      for (int from = 1, size = 0; from < last; from += size) { \
        size = last - from < FIELD_STRIP + LANES ? last - from : FIELD_STRIP; \
        const int whole = size < LANES ? size : size / LANES * LANES; \
        for (int low = 0, high = whole;; low = size - LANES, high = size) { \
          INDEPENDENT for (int i = low; i < high; ++i) { \
            const cplx value = name(&a, inner_site(first, from + i)); \
            re[i] = value.re; \
            im[i] = value.im; \
          } \
          if (high == size) { \
            break; \
          } \
        } \
        for (int i = 0; i < size; ++i) { \
          c_store(a.out, first.index + from + i, c_make(re[i], im[i])); \
        } \
      } \
      FOR_ROW_ENDS(i, last) { \
        c_store(a.out, first.index + i, name(&a, site_at(&a.lattice, i, first.at[1], first.at[2]))); \
      } \
    } \
  }

#define ONE_PASS(name) \
  LAUNCHER(name) { run_rows(name##_work, args, &((const name##_args *)args)->lattice, 0, sums); }

#define REPEATED_PASSES(name) \
  LAUNCHER(name) { \
    for (name##_args a = *(const name##_args *)args; a.repeats > 0; --a.repeats, name##_next(&a)) { \
      run_rows(name##_work, &a, &a.lattice, 0, sums); \
    } \
  }

#define SITE_KERNEL(name) SITE_WORK(name) ONE_PASS(name)
#define FIELD_KERNEL(name) FIELD_WORK(name) ONE_PASS(name)
#define REPEATED_SITE_KERNEL(name) SITE_WORK(name) REPEATED_PASSES(name)
#define REPEATED_FIELD_KERNEL(name) FIELD_WORK(name) REPEATED_PASSES(name)

#define SITE_SUM_KERNEL(name, terms) \
  WORK(name) { \
    const name##_args a = *(const name##_args *)args; \
    const int last = a.lattice.n[0] - 1; \
    double lanes[terms][STRIP] = {{0}}; \
    for (int64_t row = begin; row < end; ++row) { \
      const site first = row_site(&a.lattice, row, 0); \
      for (int from = 1; from < last; from += STRIP) { \
        const int size = int_min(STRIP, last - from); \
        INDEPENDENT for (int i = 0; i < size; ++i) \
            ADD_TERMS(terms, lanes, i, name(&a, inner_site(first, from + i), added)) \
      } \
      FOR_ROW_ENDS(i, last) \
        ADD_TERMS(terms, lanes, 0, name(&a, site_at(&a.lattice, i, first.at[1], first.at[2]), added)) \
    } \
    add_lanes(lanes, terms, sums); \
  } \
  LAUNCHER(name) { run_rows(name##_work, args, &((const name##_args *)args)->lattice, terms, sums); }

#define ITEM_LAUNCHER(name, items, terms) \
  LAUNCHER(name) { \
    const name##_args *a = args; \
    whorl_cpu_run(name##_work, args, items, items, terms, sums); \
  }

#define ITEM_WORK(name, first) \
  WORK(name) { \
    const name##_args a = *(const name##_args *)args; \
    const int64_t start = first; \
    INDEPENDENT for (int64_t item = start + begin; item < start + end; ++item) { name(&a, item); } \
  }

#define ITEM_KERNEL(name) ITEM_WORK(name, 0) ITEM_LAUNCHER(name, a->count, 0)
#define NODE_KERNEL(name) \
  ITEM_WORK(name, lattice_start(&a.lattice)) ITEM_LAUNCHER(name, lattice_visited(&a->lattice), 0)

#define NODE_SUM_KERNEL(name, terms) \
  WORK(name) { \
    const name##_args a = *(const name##_args *)args; \
    const int64_t start = lattice_start(&a.lattice); \
    double lanes[terms][STRIP] = {{0}}; \
    for (int64_t from = begin; from < end; from += STRIP) { \
      const int64_t size = end - from < STRIP ? end - from : STRIP; \
      INDEPENDENT for (int64_t i = 0; i < size; ++i) \
          ADD_TERMS(terms, lanes, i, name(&a, start + from + i, added)) \
    } \
    add_lanes(lanes, terms, sums); \
  } \
  ITEM_LAUNCHER(name, lattice_visited(&a->lattice), terms)

#define CUSTOM_KERNEL(name)

#endif
