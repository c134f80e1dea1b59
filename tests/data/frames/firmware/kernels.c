#include "kernels.h"

volatile word sink;

APART static void note(Entry entry, word size) {
  sink = (word)entry;
  sink = size;
}

__attribute__((used)) void *memset(void *to, int byte, __SIZE_TYPE__ count) {
  for (volatile char *next = to; count--;) *next++ = byte;
  return to;
}

__attribute__((used)) void *memcpy(void *to, const void *from, __SIZE_TYPE__ count) {
  for (__SIZE_TYPE__ i = 0; i < count; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
  return to;
}

#ifdef __arm__
__attribute__((used)) void __aeabi_memcpy(void *to, const void *from, unsigned count) { memcpy(to, from, count); }
__attribute__((used)) void __aeabi_memclr(void *to, unsigned count) { memset(to, 0, count); }
void __aeabi_memcpy4(void *, const void *, unsigned) __attribute__((used, alias("__aeabi_memcpy")));
void __aeabi_memclr4(void *, unsigned) __attribute__((used, alias("__aeabi_memclr")));
void __aeabi_memclr8(void *, unsigned) __attribute__((used, alias("__aeabi_memclr")));
#endif

#if defined(freertos) || defined(doubts) || defined(installed)
/* The name is not used, so link-time optimization moves the depth into another register. */
APART long xTaskCreate(Entry entry, const char *name, word depth, void *argument, word priority, void **handle) {
  note(entry, depth + priority);
  if (handle) *handle = (void *)sink;
  return sink;
}

APART void *xTaskCreateStatic(Entry entry, const char *name, word depth, void *argument, word priority, word *stack, void *block) {
  note(entry, depth + (word)stack);
  return (void *)sink;
}

static TASK(prvIdleTask)

APART void vApplicationGetIdleTaskMemory(word **stack, word *depth) {
  static word idle_stack[100];
  *stack = idle_stack;
  *depth = 100;
}

#ifdef __arm__
__attribute__((naked)) static void prvPortStartFirstTask(void) { __asm("ldr r0, [r0]\n msr msp, r0\n svc 0\n nop\n .word 0"); }
__attribute__((naked, used)) void PendSV_Handler(void) {
  __asm("push {r0, r1}\n pop {r0, r1}\n mrs r0, psp\n ldr r1, [r0]\n bx r1");
}
#else
__attribute__((naked)) static void prvPortStartFirstTask(void) { __asm("lw sp, 0(a0)\n lw ra, 0(sp)\n ret"); }
#endif

void vTaskStartScheduler(void) {
  word *stack, depth;
  vApplicationGetIdleTaskMemory(&stack, &depth);
  xTaskCreateStatic(prvIdleTask, "idle", depth, 0, 0, stack, 0);
  prvPortStartFirstTask();
}
#endif

#ifdef cmsis
/* A layer over FreeRTOS, whose own call must not be reported. */
APART long xTaskCreate(Entry entry, const char *name, word depth, void *argument, word priority, void **handle) {
  note(entry, depth);
  return sink;
}

APART void *osThreadNew(Entry entry, void *argument, const osThreadAttr_t *attributes) {
  word size = attributes && attributes->stack_size ? attributes->stack_size : sink;
  return (void *)xTaskCreate(entry, attributes ? attributes->name : 0, size / sizeof(word), argument, 0, 0);
}
#endif

#ifdef zephyr
APART void z_thread_entry(Entry entry, void *argument) {
  volatile word own[4] = {0};
  entry(argument);
  sink = own[0];
}

APART void *z_impl_k_thread_create(void *thread, void *stack, word size, Entry entry, void *a, void *b, void *c, int priority) {
  note(entry, size);
  sink = (word)z_thread_entry;
  return thread;
}
#endif

APART unsigned _txe_thread_create(void *thread, char *name, Entry entry, word input, void *stack, word size, unsigned priority) {
  note(entry, size + (word)thread + (word)name + input + (word)stack);
  return sink;
}

APART void job_start(const struct Job *job) { sink = (word)job; }
