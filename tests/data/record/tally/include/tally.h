#pragma once

int tally(const int *values, int count);
int weigh(const int *values, int count);

// Both units have a copy of this.
__attribute__((noinline)) inline int bounded(int value) {
  auto half = [](int whole) { return whole / 2; };
  return value > 100 ? half(value) : value;
}
