#include "kernels.h"

TASK(defined_1024) TASK(created_768) TASK(created_640)

static char stacks[3][1024];
__attribute__((section(".threads"), used)) const struct StaticThread _k_thread_data_worker = {0, stacks[0], 1024, defined_1024};

static inline void *k_thread_create(void *thread, void *stack, word size, Entry entry, void *a, void *b, void *c, int priority) {
  return z_impl_k_thread_create(thread, stack, size, entry, a, b, c, priority);
}

__attribute__((used)) int main(void) {
  k_thread_create(0, stacks[1], 768, created_768, 0, 0, 0, 5);
  k_thread_create(0, stacks[2], 640, created_640, 0, 0, 0, 6);
  return 0;
}

#ifdef CONFIG_USE_SWITCH
int arm_m_must_switch(void) { return sink; }
__attribute__((section(".threads"), used)) int (*const kept)(void) = arm_m_must_switch;
#endif
