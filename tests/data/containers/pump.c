/* A pump's controller. Each root shows one thing that a container has its own way of saying. */
#define APART __attribute__((noinline))
#define USE(bytes) volatile char buffer[bytes]; buffer[level] = 1

volatile int level;
void report(int);

static inline __attribute__((always_inline)) int clamp(int value) {
  return value < level ? level * 3 : value / 7;
}

APART static void prime(void) { USE(300); }
APART void flush(void) { USE(700); }
APART __attribute__((weak)) void on_idle(void) { USE(500); }

void direct(void) {
  USE(200);
  prime();
  level = clamp(level);
}

static void (*const actions[])(void) = {prime, flush, direct};

void through_table(long action) {
  actions[action]();
  level++;
}

void through_switch(int command) {
  switch (command) {
  case 0: prime(); break;
  case 1: level = 4; break;
  case 2: level *= 5; break;
  case 3: flush(); break;
  case 4: level ^= 9; break;
  case 5: level -= 2; break;
  case 6: level <<= 1; break;
  case 7: level |= 64; break;
  case 8: level &= 77; break;
  case 9: level = -level; break;
  case 10: level /= 3; break;
  case 11: level = ~level; break;
  }
  level++;
}

APART static void twice(void (*step)(void)) {
  step();
  step();
  level++;
}

void through_argument(void) {
  twice(prime);
  twice(flush);
  level++;
}

void through_weak(void) {
  on_idle();
  level++;
}

void large(void) {
  USE(20000);
  prime();
  level++;
}

void through_import(void) {
  report(level);
  level++;
}

#ifdef _WIN32
APART int __stdcall mix(int a, int b) {
  USE(400);
  return a + b;
}

void through_stdcall(void) { level = mix(level, 1) + mix(level, 2); }
#endif
