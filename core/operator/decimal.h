/* Writes numbers as text, several times as fast as printf and whatever the locale. */
#ifndef WHORL_OPERATOR_DECIMAL_H
#define WHORL_OPERATOR_DECIMAL_H

#include <stdint.h>

enum { DECIMAL_REACH = 344, MOST_DECIMAL_CHARACTERS = 32 };

typedef struct {
  int digits; /* at least; 9 give a float back exactly, and 17 a double */
  long double powers[2 * DECIMAL_REACH];
} whorl_decimals;

void whorl_decimals_prepare(whorl_decimals *decimals, int digits);

/* Each writes its number and then `after`, and returns the end of the text. */
char *whorl_write_whole(char *text, uint64_t number, char after);
char *whorl_write_real(char *text, const whorl_decimals *decimals, double number, char after);

#endif
