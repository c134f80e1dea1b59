#include "tally.h"

void report(char *line, int value);

__attribute__((always_inline)) static inline int twice(int value) { return 2 * value; }

__attribute__((noinline)) int weigh(const int *values, int count) {
  char line[400];
  for (int at = 0; at < count; at++) report(line, values[at]);
  return line[0];
}

int tally(const int *values, int count) {
  return twice(bounded(values[0])) + weigh(values, count);
}
