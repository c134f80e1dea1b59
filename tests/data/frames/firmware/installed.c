/* A handler that is in no table of the file, and a task with both a constant and a computed size. */
#include "kernels.h"

TASK(mixed) TASK(roomy_self_test)

void dma_handler(void) {
  volatile char block[2000];
  block[sink & 1023] = 3;
}

/* A task returns into this. */
void prvTaskExitError(void) { sink = 9; }

__attribute__((used)) int main(void) {
  word *table = *(word *volatile *)0xE000ED08;
  table[20] = (word)dma_handler;
  sink = (word)prvTaskExitError;
#ifdef MIXED
  xTaskCreate(mixed, "small", 16, 0, 1, 0);
  xTaskCreate(mixed, "computed", sink, 0, 1, 0);
#endif
  xTaskCreate(roomy_self_test, "roomy", 256, 0, 1, 0);
  vTaskStartScheduler();
  return 0;
}
