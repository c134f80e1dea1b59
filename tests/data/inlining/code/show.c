#include "meter.h"

static inline void blink(reg *port, int times) {
  port[6] = times;
  port[7] = clamp(port[0], times);
}

int show(reg *port, int level) {
  blink(port, level);
  return clamp(level, 9);
}

void _start(reg *port) {
  for (;;)
    port[9] = show(port, sample(port, port[10]));
}
