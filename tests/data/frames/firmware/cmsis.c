#include "kernels.h"

TASK(constant_512) TASK(local_640) TASK(filled_768) TASK(unsized_default)

const osThreadAttr_t constant = {.name = "constant", .stack_size = 512, .priority = 24};

__attribute__((used)) int main(void) {
  osThreadNew(constant_512, 0, &constant);
  const osThreadAttr_t local = {.name = "local", .stack_size = 640};
  osThreadNew(local_640, 0, &local);
  osThreadAttr_t filled = {0};
  filled.stack_size = 768;
  osThreadNew(filled_768, 0, &filled);
  osThreadNew(unsized_default, 0, 0);
  return 0;
}
