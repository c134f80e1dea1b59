#include "meter.h"

// The build with BEFORE is the baseline, in which this is not inlined.
#ifdef BEFORE
__attribute__((noinline))
#endif
static void settle(reg *port) {
  while (port[2] & 1)
    port[3] = port[4] + 7;
}

int sample(reg *port, int gain) {
  settle(port);
  int first = scaled(port, gain);
  settle(port + 8);
  return first + scaled(port + 8, gain + 1);
}

static inline void zero(reg *port) { port[5] = 0; }

// Nothing calls this, so the linker drops it.
int calibrate(reg *port) {
  zero(port);
  return scaled(port, 3);
}
