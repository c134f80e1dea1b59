#include "tally.h"

void report(char *line, int value) { line[0] = value - value; }

int main(int count, char **) {
  int values[] = {0, count};
  return tally(values, 2) + bounded(count - 1);
}
