/* Runs each of `roots` on a painted stack, and prints in hexadecimal how many bytes of it were touched. */
#include <stdint.h>

typedef void (*Root)(void);
extern const Root roots[];
enum { BYTES = LARGE + 160, PAINT = 0xc5 };
static volatile uint8_t stack[BYTES] __attribute__((aligned(16)));

/* Calls `root` with the stack pointer at `top`. */
void call_on(Root root, volatile void *top);

#if defined __AVR__
#include <avr/interrupt.h>
#include <avr/sleep.h>
#ifdef __AVR_HAVE_EIJMP_EICALL__
#define CALL "eicall"
#else
#define CALL "icall"
#endif
__asm__(".text\n.global call_on\ncall_on: push r28\n push r29\n in r28, 0x3d\n in r29, 0x3e\n"
        " movw r30, r24\n movw r24, r22\n sbiw r24, 1\n out 0x3e, r25\n out 0x3d, r24\n " CALL "\n"
        " out 0x3e, r29\n out 0x3d, r28\n pop r29\n pop r28\n ret\n");
static void put(char letter) {
  UCSR0B = 1 << TXEN0;
  while (!(UCSR0A & 1 << UDRE0)) {}
  UDR0 = letter;
}
static void stop(void) { cli(); sleep_mode(); }
#else
void system_call(int number, int first, const void *second, int third);
#if defined __XTENSA_CALL0_ABI__
__asm__(".text\n.align 4\n.global _start\n_start: call0 main\n"
        ".align 4\ncall_on: addi a1, a1, -16\n s32i a0, a1, 0\n s32i a12, a1, 4\n mov a12, a1\n mov a1, a3\n callx0 a2\n"
        " mov a1, a12\n l32i a0, a1, 0\n l32i a12, a1, 4\n addi a1, a1, 16\n ret\n"
        ".align 4\nsystem_call: mov a6, a3\n mov a3, a4\n mov a4, a5\n syscall\n ret\n");
#else
__asm__(".text\n.global _start, call_on, system_call\n.literal .Lmain, main\n"
        ".p2align 2\n_start: movi a0, 0\n l32r a8, .Lmain\n callx8 a8\n"
        ".p2align 2\ncall_on: entry a1, 32\n mov a4, a1\n movsp a1, a3\n callx8 a2\n movsp a1, a4\n retw\n"
        ".p2align 2\nsystem_call: entry a1, 32\n mov a6, a3\n mov a3, a4\n mov a4, a5\n .byte 0, 0x50, 0 # syscall\n retw\n");
#endif
static void put(char letter) { system_call(13, 1, &letter, 1); }
static void stop(void) { system_call(118, 0, 0, 0); }
#endif

int main(void) {
  for (const Root *root = roots; *root; root++) {
    unsigned lowest = 0;
    for (unsigned i = 0; i < BYTES; i++) stack[i] = PAINT;
    call_on(*root, stack + BYTES);
    while (lowest < BYTES && stack[lowest] == PAINT) lowest++;
    for (int shift = 12; shift >= 0; shift -= 4) put("0123456789abcdef"[(BYTES - lowest) >> shift & 15]);
    put('\n');
  }
  stop();
  return 0;
}
