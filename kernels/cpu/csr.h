/* The CSR launchers on the CPU. */

/* A strip's entries are computed side by side, then written row by row. */
INLINE void fill_rows(const csr_fill_args *args, int64_t begin, int64_t end, bool direct) {
  const csr_fill_args a = *args;
  const int last = a.lattice.n[0] - 1;
  real parts[2 * ROW_ENTRIES][STRIP];
  for (int64_t row = begin; row < end; ++row) {
    const site first = row_site(&a.lattice, row, 0), second = row_site(&a.lattice, row, int_min(1, last));
    const csr_slots slots = csr_slots_of(&a.lattice, second);
    cplx *values = a.values + csr_row_start(&a.lattice, second);
    for (int from = 1; from < last; from += STRIP) {
      const int size = int_min(STRIP, last - from);
      INDEPENDENT for (int i = 0; i < size; ++i) {
        const csr_entries entries = csr_entries_of(&a, inner_site(first, from + i), direct);
        parts[12][i] = entries.self;
        FOR_AXES(axis) {
          parts[axis][i] = entries.up[axis].re;
          parts[3 + axis][i] = entries.up[axis].im;
          parts[6 + axis][i] = entries.down[axis].re;
          parts[9 + axis][i] = entries.down[axis].im;
        }
      }
      for (int i = 0; i < size; ++i, values += slots.length) {
        csr_entries entries;
        entries.self = parts[12][i];
        FOR_AXES(axis) {
          entries.up[axis] = c_make(parts[axis][i], parts[3 + axis][i]);
          entries.down[axis] = c_make(parts[6 + axis][i], parts[9 + axis][i]);
        }
        csr_write_row(values, &slots, &entries);
      }
    }
    FOR_ROW_ENDS(i, last) {
      const site s = row_site(&a.lattice, row, i);
      const csr_slots own = csr_slots_of(&a.lattice, s);
      const csr_entries entries = csr_entries_of(&a, s, direct);
      csr_write_row(a.values + csr_row_start(&a.lattice, s), &own, &entries);
    }
  }
}

WORK(csr_fill) { fill_rows(args, begin, end, false); }
LAUNCHER(csr_fill) { run_rows(csr_fill_work, args, &((const csr_fill_args *)args)->lattice, 0, sums); }

WORK(csr_fill_direct) { fill_rows(args, begin, end, true); }
LAUNCHER(csr_fill_direct) {
  run_rows(csr_fill_direct_work, args, &((const csr_fill_args *)args)->lattice, 0, sums);
}

WORK(csr_multiply) {
  const csr_multiply_args a = *(const csr_multiply_args *)args;
  const csr_matrix matrix = *a.matrix;
  const cplx *values = matrix.values;
  int64_t entry = csr_index(&matrix, matrix.offsets, begin);
  for (int64_t row = begin; row < end; ++row) {
    cplx sum = c_make(0, 0);
    for (const int64_t stop = csr_index(&matrix, matrix.offsets, row + 1); entry < stop; ++entry) {
      sum = c_add(sum, c_mul(values[entry], a.x[csr_index(&matrix, matrix.columns, entry)]));
    }
    a.out[row] = c_scale((real)a.scale, sum);
  }
}
LAUNCHER(csr_multiply) {
  const int64_t rows = ((const csr_multiply_args *)args)->matrix->rows;
  whorl_cpu_run(csr_multiply_work, args, rows, rows, 0, sums);
}
