/* Writes the operator in Matrix Market's coordinate format. */
#include "operator/operator.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "operator/decimal.h"
#include "sets/csr.h"

static void *fetch(const whorl_operator *op, const void *buffer, size_t bytes) {
  void *copy = whorl_allocate_host(op->context, bytes);
  whorl_download(op->engine, copy, buffer, bytes);
  return copy;
}

static double number(const whorl_operator *op, const void *numbers, int64_t at) {
  return typed_load((typed_array){numbers, op->engine.is_double ? TYPE_FLOAT64 : TYPE_FLOAT32, 1}, at, 0);
}

/* Lines wait in `text`. */
typedef struct {
  FILE *file;
  whorl_decimals decimals;
  size_t used;
  char text[1U << 16U];
} writer;

static void flush(writer *w) {
  (void)fwrite(w->text, 1, w->used, w->file);
  w->used = 0;
}

static void write_entry(writer *w, int64_t row, int64_t column, const double *parts, int count) {
  char *end = whorl_write_whole(whorl_write_whole(w->text + w->used, row + 1, ' '), column + 1, ' ');
  for (int part = 0; part < count; ++part) {
    end = whorl_write_real(end, &w->decimals, parts[part], part + 1 < count ? ' ' : '\n');
  }
  w->used = (size_t)(end - w->text);
  if (w->used > sizeof w->text - 4 * MOST_DECIMAL_CHARACTERS) {
    flush(w);
  }
}

static void write_header(const whorl_operator *op, FILE *file, const char *kind, long long entries) {
  const long long rows = op->lattice.count;
  (void)fprintf(file, "%%%%MatrixMarket matrix coordinate %s\n%lld %lld %lld\n", kind, rows, rows, entries);
}

/* The format keeps the lower triangle of a Hermitian matrix. */
static void write_matrix(const whorl_operator *op, writer *w) {
  const csr_matrix *csr = &op->csr;
  const size_t index = csr->wide ? 8 : 4, entries = (size_t)csr->entries;
  void *offsets = fetch(op, csr->offsets, ((size_t)csr->rows + 1) * index);
  void *columns = fetch(op, csr->columns, entries * index);
  void *values = fetch(op, csr->values, 2 * entries * whorl_real_size(op->engine));
  write_header(op, w->file, "complex hermitian", (csr->entries + csr->rows) / 2);
  for (long long row = 0; row < csr->rows && whorl_ok(op->context) && !ferror(w->file); ++row) {
    for (int64_t at = csr_index(csr, offsets, row); at < csr_index(csr, offsets, row + 1); ++at) {
      const long long column = csr_index(csr, columns, at);
      if (column <= row) {
        write_entry(w, row, column, (double[]){number(op, values, 2 * at), number(op, values, 2 * at + 1)}, 2);
      }
    }
    if (row % 65536 == 0) {
      whorl_poll(op->context, (double)row / (double)csr->rows);
    }
  }
  free(offsets);
  free(columns);
  free(values);
}

static void write_mass(const whorl_operator *op, writer *w) {
  void *mass = fetch(op, op->mass, whorl_field_bytes(op) / 2);
  write_header(op, w->file, "real symmetric", op->lattice.count);
  for (long long row = 0; row < op->lattice.count && whorl_ok(op->context) && !ferror(w->file); ++row) {
    write_entry(w, row, row, (double[]){op->mass_unit * number(op, mass, row)}, 1);
  }
  free(mass);
}

static void write_file(const whorl_operator *op, const char *path,
                       void (*write)(const whorl_operator *, writer *)) {
  if (!path || !whorl_ok(op->context)) {
    return;
  }
  FILE *file = fopen(path, "w");
  bool failed = !file;
  if (file) {
    writer w = {.file = file};
    whorl_decimals_prepare(&w.decimals, op->engine.is_double ? 17 : 9);
    write(op, &w);
    flush(&w);
    failed = ferror(file) != 0;
    failed |= fclose(file) != 0;
  }
  if (failed) {
    whorl_fail(op->context, WHORL_IO_ERROR, "'%s' cannot be written: %s. Choose another path.", path,
               strerror(errno)); /* NOLINT(concurrency-mt-unsafe) */
  }
}

whorl_status whorl_operator_export(whorl_operator *op, const char *matrix_path, const char *mass_path) {
  whorl_begin(op->context);
  if (!whorl_operator_check_alone(op) || !whorl_operator_prepare(op)) {
    return whorl_end(op->context);
  }
  whorl_operator as_csr = *op;
  if (!op->csr.values) {
    whorl_csr_build(&as_csr, false);
    whorl_csr_fill(&as_csr, NULL, 0);
  }
  write_file(&as_csr, matrix_path, write_matrix);
  write_file(&as_csr, mass_path, write_mass);
  if (!op->csr.values) {
    whorl_csr_release(&as_csr);
  }
  return whorl_end(op->context);
}
