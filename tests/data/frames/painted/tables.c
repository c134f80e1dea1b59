/* Roots for runner.c that reach their deepest frames through tables of functions, in ways that are easily misread.
   The first five must have a bound. The others need not, but one that they have must hold. */
#define APART __attribute__((noinline))
#define USE(name, size) APART unsigned name(unsigned x) { volatile char bytes[size]; bytes[0] = x; return bytes[0]; }
typedef unsigned (*Handler)(unsigned);
USE(tiny, 4) USE(small, 16) USE(large, 800)
volatile unsigned hidden;
APART unsigned hide(unsigned x) { hidden = x; return hidden; }

/* Compilers fold `middle[op - 4]` into an index from the start of a neighbour. */
const Handler before[4] = {tiny, small, tiny, small};
const Handler middle[4] = {tiny, small, tiny, large};
const Handler after[4] = {small, small, tiny, small};
unsigned f0(unsigned x) { return before[x & 3](x) + after[x & 3](x); }
unsigned f1(unsigned x) {
  unsigned char op = hide(x);
  return op < 4 || op > 7 ? 0 : middle[op - 4](x) + 1;
}
unsigned f2(unsigned x) {
  int op = x;
  return op < 4 || op > 7 ? 0 : middle[op - 4](x) + 1;
}

/* An argument that is one of several functions. */
static APART unsigned apply(Handler handler, unsigned x) { return handler(x) + 1; }
unsigned f3(unsigned x) { return apply(x & 1 ? large : tiny, x) + apply(after[x & 3], x); }

/* A switch with no check of its range. */
#define CASE(n) case n: x = tiny(x + n) * (n + 2); break;
unsigned f4(unsigned x) {
  switch (hide(x & 7)) {
    CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6)
    case 7: x = large(x) + 1; break;
    default: __builtin_unreachable();
  }
  return x + hidden;
}

/* A pointer into a constant array, or to a variable. */
struct Command { Handler run; unsigned number; };
const struct Command built_in[2] = {{tiny, 1}, {small, 2}};
struct Command of_user = {large, 3};
unsigned f5(unsigned x) {
  const struct Command *command = x < 2 ? &built_in[x] : &of_user;
  return command->run(x) + command->number;
}

/* Arrays that the linker gathers into a set. */
#define IN_SET __attribute__((section("handlers"), used))
IN_SET const Handler set_1[] = {tiny, small};
IN_SET const Handler set_2[] = {tiny, large};
IN_SET const Handler set_3[] = {small, small};
extern const Handler __start_handlers[], __stop_handlers[];
unsigned f6(unsigned x) {
  for (const Handler *handler = __start_handlers; handler != __stop_handlers; handler++) hidden += (*handler)(x);
  return x;
}

/* A `nop` that is written as data, right after a call. */
#if defined __riscv
#define NOP ".word 0x00000013"
#elif defined __aarch64__
#define NOP ".long 0xd503201f"
#elif defined __thumb__
#define NOP ".short 0xbf00"
#elif defined __arm__
#define NOP ".long 0xe1a00000"
#else
#define NOP ".byte 0x90"
#endif
unsigned f7(unsigned x) {
  tiny(1);
  __asm__ volatile(NOP ::: "memory");
  return large(1) + 1;
}

/* An index that is one less than a counter. */
unsigned f8(unsigned x) {
  for (unsigned i = 0; i < hide(5); i++)
    if (i) x += middle[i - 1](x);
  return x;
}

const Handler roots[] = {f0, f1, f2, f3, f4, f5, f6, f7, f8, 0};
