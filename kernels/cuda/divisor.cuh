/* Division of numbers below 2^31 by a run-time constant, as a multiplication and a shift. */
#ifndef WHORL_KERNELS_CUDA_DIVISOR_CUH
#define WHORL_KERNELS_CUDA_DIVISOR_CUH

namespace {

struct Divisor {
  unsigned value = 1, magic = 0, shift = 0;

  Divisor() = default;
  explicit Divisor(int64_t divisor) : value(static_cast<unsigned>(divisor)) {
    while ((int64_t{1} << shift) < divisor) {
      ++shift;
    }
    magic = static_cast<unsigned>((((uint64_t{1} << shift) - value) << 32U) / value + 1);
  }

  __device__ unsigned quotient(unsigned number) const { return (__umulhi(number, magic) + number) >> shift; }
  /* Leaves the quotient in `number`, and returns the remainder. */
  __device__ unsigned split(unsigned &number) const {
    const unsigned whole = number;
    number = quotient(whole);
    return whole - number * value;
  }
};

} // namespace

#endif
