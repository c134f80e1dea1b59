/* The ways in which programs create tasks with constants. */
#include "kernels.h"

TASK(direct_512) TASK(static_600) TASK(twice_400) TASK(tight_128)
TASK(table_704) TASK(table_720) TASK(table_736) TASK(ended_800) TASK(ended_816)
TASK(wrapped_896) TASK(wrapped_912) TASK(case_960) TASK(case_976) TASK(case_992) TASK(case_1008)

static const struct {
  Entry entry;
  const char *name;
  unsigned short depth;
  char is_enabled;
} table[] = {{table_704, "a", 176, 1}, {table_720, "b", 180, 1}, {table_736, "c", 184, 1}};

const struct Definition {
  word depth;
  Entry entry;
} ended[] = {{200, ended_800}, {204, ended_816}, {0, 0}};

APART static void spawn(word bytes, Entry entry) {
  void *handle = 0;
  xTaskCreate(entry, "wrapped", bytes / 4, 0, 1, &handle);
  while (!handle) {}
}

APART static void start_mode(void) {
  switch (sink) {
  case 0: xTaskCreate(case_960, "0", 240, 0, 1, 0); break;
  case 1: sink = 5; break;
  case 2: xTaskCreate(case_976, "2", 244, 0, 2, 0); sink = 1; break;
  case 3: sink += 2; xTaskCreate(case_992, "3", 248, 0, 3, 0); break;
  case 4: sink ^= 9; break;
  case 5: spawn(1008, case_1008); break;
  }
}

__attribute__((used)) int main(void) {
  static word stack[150];
  xTaskCreate(direct_512, "direct", 128, 0, 1, 0);
  xTaskCreateStatic(static_600, "static", 150, 0, 1, stack, 0);
  xTaskCreate(twice_400, "first", 300, 0, 1, 0);
  if (sink) xTaskCreate(twice_400, "second", 100, 0, 1, 0);
  xTaskCreate(tight_128, "tight", 32, 0, 1, 0);
  for (int i = 0; i < 3; i++) xTaskCreate(table[i].entry, table[i].name, table[i].depth, 0, 1, 0);
  for (const struct Definition *next = ended; next->entry; next++) {
    if (xTaskCreate(next->entry, "ended", next->depth, 0, 1, 0) != 1) sink = 1;
  }
  spawn(896, wrapped_896);
  spawn(912, wrapped_912);
  start_mode();
  vTaskStartScheduler();
  return 0;
}
