#include "kernels.h"

TASK(first_1024) TASK(second_768)

static char blocks[2][64], stacks[2][1024];

__attribute__((used)) int main(void) {
  _txe_thread_create(blocks[0], "first", first_1024, 1, stacks[0], 1024, 3);
  _txe_thread_create(blocks[1], "second", second_768, 2, stacks[1], 768, 4);
  return 0;
}
