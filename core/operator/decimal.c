#include "operator/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void whorl_decimals_prepare(whorl_decimals *decimals, int digits) {
  decimals->digits = digits;
  for (int power = -DECIMAL_REACH; power < DECIMAL_REACH; ++power) {
    decimals->powers[DECIMAL_REACH + power] = powl(10, power);
  }
}

char *whorl_write_whole(char *text, uint64_t number, char after) {
  char digits[20];
  size_t first = sizeof digits;
  do {
    digits[--first] = (char)('0' + number % 10);
    number /= 10;
  } while (number > 0);
  memcpy(text, digits + first, sizeof digits - first);
  text += sizeof digits - first;
  *text = after;
  return text + 1;
}

/* The exponent's estimate may be 1 too low, which only gives a digit more. */
char *whorl_write_real(char *text, const whorl_decimals *decimals, double number, char after) {
  if (!isfinite(number)) {
    return text + snprintf(text, MOST_DECIMAL_CHARACTERS, "%f%c", number, after);
  }
  if (number == 0) {
    return whorl_write_whole(text, 0, after);
  }
  *text = '-';
  text += number < 0;
  const int shift = decimals->digits - 1 - (int)floor(ilogb(number) * 0.30102999566398120);
  const long long mantissa = llrintl(fabs(number) * decimals->powers[DECIMAL_REACH + shift]);
  char *end = whorl_write_whole(text + 1, (uint64_t)mantissa, 'e');
  const int exponent = (int)(end - text) - 3 - shift;
  text[0] = text[1];
  text[1] = '.';
  *end = '-';
  return whorl_write_whole(end + (exponent < 0), (uint64_t)abs(exponent), after);
}
