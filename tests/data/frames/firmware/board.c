/* Start-up code and handlers, for a Cortex-M or a RISC-V. */
#include "kernels.h"

int main(void);

#ifdef __arm__
#define HANDLER __attribute__((used))
#else
#define HANDLER __attribute__((used, retain, interrupt))
#endif

HANDLER void uart_handler(void) {
  volatile char line[96];
  line[sink & 63] = 1;
}

HANDLER void timer_handler(void) {
  volatile char counts[32];
  counts[sink & 31] = 2;
}

#ifdef __arm__
__attribute__((naked, used)) void reset(void) { __asm("ldr r0, =_estack\n mov sp, r0\n bl main\n b .\n .ltorg"); }

void halt(void) {
  for (;;) {}
}
void PendSV_Handler(void) __attribute__((weak, alias("halt")));

extern char _estack[];
__attribute__((section(".vectors"), used)) void *const vectors[] = {
    _estack, reset, halt, halt, [14] = PendSV_Handler, [16] = halt, uart_handler, halt, timer_handler,
};
#else
__attribute__((naked, used)) void reset(void) { __asm("la sp, _estack\n call main\n j ."); }
#endif
