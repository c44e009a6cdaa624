/* The CSR launchers on the GPU. */
namespace {

/* A warp's rows are contiguous in the values. It gathers them in shared memory, so that its stores coalesce. */
template <bool DIRECT>
__global__ void __launch_bounds__(BLOCK) fill_rows(const __grid_constant__ csr_fill_args a) {
  __shared__ cplx gathered[BLOCK / 32][32 * ROW_ENTRIES];
  const unsigned nx = a.lattice.n[0], plane = nx * a.lattice.n[1], lane = threadIdx.x % 32;
  const unsigned wanted = blockIdx.x * BLOCK + threadIdx.x, place = min(wanted, plane - 1);
  const int k = block_plane(a.lattice, 1);
  if (wanted - lane >= plane || k >= a.lattice.n[2]) {
    return;
  }
  const site s = site_at(&a.lattice, static_cast<int>(place % nx), static_cast<int>(place / nx), k);
  const csr_entries entries = csr_entries_of(&a, s, DIRECT);
  const csr_slots slots = csr_slots_of(&a.lattice, s);
  const int64_t start = csr_row_start(&a.lattice, s), first = __shfl_sync(~0U, start, 0);
  const int offset = static_cast<int>(start - first), total = __shfl_sync(~0U, offset + slots.length, 31);
  cplx *rows = gathered[threadIdx.x / 32];
  if (wanted < plane) {
    csr_write_row(rows + offset, &slots, &entries);
  }
  __syncwarp();
  /* Each store starts on a 128-byte line. */
  const int lead = static_cast<int>(lane) - static_cast<int>(first % 16);
  UNROLL for (int round = 0; round <= ROW_ENTRIES; ++round) {
    const int entry = lead + 32 * round;
    if (entry >= 0 && entry < total) {
      a.values[first + entry] = rows[entry];
    }
  }
}

LAUNCHER_WITH_ARGS(csr_fill, launch_sites(backend, fill_rows<false>, a))
LAUNCHER_WITH_ARGS(csr_fill_direct, launch_sites(backend, fill_rows<true>, a))
LAUNCHER_WITH_ARGS(csr_multiply, whorl_cuda_multiply(backend, a.matrix, sizeof(real) == 8, a.scale, a.x, a.out))

} // namespace
