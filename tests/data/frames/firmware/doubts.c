/* Creating calls whose arguments are not constant. Each function named `doubtful` must be reported. */
#include "kernels.h"

TASK(unsized_computed) TASK(unsized_variable) TASK(unsized_first) TASK(unsized_second) TASK(counted_512) TASK(counted_528)
TASK(chosen) TASK(neighbour)

Entry volatile choice = 0;
volatile word depth = 256;
const struct Definition {
  Entry entry;
  word depth;
} counted[] = {{counted_512, 128}, {counted_528, 132}}, commands[] = {{neighbour, 7}};
struct Definition writable[] = {{unsized_first, 100}, {unsized_second, 200}};

APART void doubtful_pointer(void) { sink = xTaskCreate(choice, "chosen", 128, 0, 1, 0); }

APART void doubtful_count(void) {
  const struct Definition *next = counted;
  for (; sink; next++) xTaskCreate(next->entry, "counted", next->depth, 0, 1, 0);
}

APART void doubtful_writable(void) {
  for (int i = 0; i < 2; i++) sink = xTaskCreate(writable[i].entry, "writable", writable[i].depth, 0, 2, 0);
}

__attribute__((used)) int main(void) {
  xTaskCreate(unsized_computed, "computed", sink + 64, 0, 1, 0);
  xTaskCreateStatic(unsized_variable, "variable", depth, 0, 1, 0, 0);
  if (sink) choice = chosen;
  sink = (word)commands + (word)writable + (word)counted;
  doubtful_pointer();
  doubtful_count();
  doubtful_writable();
  vTaskStartScheduler();
  return 0;
}
