/* CMSIS-RTOS 2 as RTX has it, with a function of its own below each task. */
#include "kernels.h"

TASK(worker_512)

APART void osThreadEntry(void *argument, Entry entry) {
  entry(argument);
  sink = 1;
}

__attribute__((noipa)) void *osThreadNew(Entry entry, void *argument, const osThreadAttr_t *attributes) {
  sink = (word)entry + (word)attributes + (word)osThreadEntry;
  return 0;
}

__attribute__((used)) int main(void) {
  static const osThreadAttr_t attributes = {.stack_size = 512};
  osThreadNew(worker_512, 0, &attributes);
  return 0;
}
