/* Runs each of `roots` on a painted stack, and prints how many bytes of it were touched. It needs no C library. */
typedef unsigned (*Root)(unsigned);
typedef __SIZE_TYPE__ size_t;
extern const Root roots[];

/* Calls `root(input)` with the stack pointer at `top`. */
void call_on(unsigned input, Root root, void *top);
void write_out(int file, const char *text, size_t length);

#if defined __x86_64__
__asm__(".text\n"
        ".globl _start\n_start: call run_all\n mov $60, %eax\n xor %edi, %edi\n syscall\n"
        "call_on: push %rbx\n mov %rsp, %rbx\n mov %rdx, %rsp\n call *%rsi\n mov %rbx, %rsp\n pop %rbx\n ret\n"
        "write_out: mov $1, %eax\n syscall\n ret\n");
#elif defined __i386__
__asm__(".text\n"
        ".globl _start\n_start: call run_all\n mov $1, %eax\n xor %ebx, %ebx\n int $0x80\n"
        "call_on: push %ebx\n mov %esp, %ebx\n mov 16(%ebx), %esp\n mov 8(%ebx), %eax\n mov %eax, (%esp)\n"
        " call *12(%ebx)\n mov %ebx, %esp\n pop %ebx\n ret\n"
        "write_out: push %ebx\n mov 8(%esp), %ebx\n mov 12(%esp), %ecx\n mov 16(%esp), %edx\n mov $4, %eax\n"
        " int $0x80\n pop %ebx\n ret\n");
#elif defined __arm__ && !defined __thumb__
__asm__(".text\n"
        ".globl _start\n_start: bl run_all\n mov r7, #1\n mov r0, #0\n svc 0\n"
        "call_on: push {r4, lr}\n mov r4, sp\n mov sp, r2\n mov lr, pc\n bx r1\n mov sp, r4\n pop {r4, pc}\n"
        "write_out: push {r7, lr}\n mov r7, #4\n svc 0\n pop {r7, pc}\n");
#elif defined __arm__
__asm__(".text\n.syntax unified\n"
        ".globl _start\n.thumb_func\n_start: bl run_all\n movs r7, #1\n movs r0, #0\n svc 0\n"
        ".thumb_func\ncall_on: push {r4, lr}\n mov r4, sp\n mov sp, r2\n blx r1\n mov sp, r4\n pop {r4, pc}\n"
        ".thumb_func\nwrite_out: push {r7, lr}\n movs r7, #4\n svc 0\n pop {r7, pc}\n");
#elif defined __aarch64__
__asm__(".text\n"
        ".globl _start\n_start: bl run_all\n mov x8, 93\n mov x0, 0\n svc 0\n"
        "call_on: stp x19, x30, [sp, -16]!\n mov x19, sp\n mov sp, x2\n blr x1\n"
        " mov sp, x19\n ldp x19, x30, [sp], 16\n ret\n"
        "write_out: mov x8, 64\n svc 0\n ret\n");
#else
__asm__(".text\n.weak __global_pointer$\n"
        ".globl _start\n_start: .option push\n .option norelax\n lui gp, %hi(__global_pointer$)\n"
        " addi gp, gp, %lo(__global_pointer$)\n .option pop\n call run_all\n li a7, 93\n li a0, 0\n ecall\n"
        "call_on: addi sp, sp, -16\n sw ra, 0(sp)\n sw s1, 4(sp)\n mv s1, sp\n mv sp, a2\n jalr a1\n"
        " mv sp, s1\n lw ra, 0(sp)\n lw s1, 4(sp)\n addi sp, sp, 16\n ret\n"
        "write_out: li a7, 64\n ecall\n ret\n");
#endif

enum { WORDS = 16384, INPUTS = 32, PAINT = 0x5a17c0de };
/* On i386 the argument lies above the top. */
static volatile unsigned stack[WORDS + 1] __attribute__((aligned(256)));

/* The inputs start at different alignments, since what realigning costs depends on that. */
static unsigned touched(Root root, unsigned input) {
  unsigned top = WORDS - input % 16 * 4, lowest = 0;
  for (unsigned i = 0; i < WORDS; i++) stack[i] = PAINT;
  call_on(input, root, (void *)(stack + top));
  while (lowest < top && stack[lowest] == PAINT) lowest++;
  /* A red zone may end within a word. */
  unsigned spared = 0;
  while (lowest < top && ((stack[lowest] ^ PAINT) >> 8 * spared & 0xff) == 0) spared++;
  return (top - lowest) * 4 - spared;
}

void run_all(void) {
  for (const Root *root = roots; *root; root++) {
    unsigned most = 0;
    for (unsigned input = 0; input < INPUTS; input++) {
      unsigned bytes = touched(*root, input);
      if (bytes > most) most = bytes;
    }
    char line[7];
    for (int i = 5; i >= 0; i--, most /= 10) line[i] = '0' + most % 10;
    line[6] = '\n';
    write_out(1, line, sizeof line);
  }
}

/* What compilers call to copy structs. */
void *memcpy(void *to, const void *from, size_t length) {
  for (size_t i = 0; i < length; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memset(void *to, int value, size_t length) {
  for (size_t i = 0; i < length; i++) ((volatile char *)to)[i] = value;
  return to;
}

#ifdef __arm__
void __aeabi_memcpy(void *to, const void *from, size_t length) { memcpy(to, from, length); }
void __aeabi_memcpy4(void *to, const void *from, size_t length) { memcpy(to, from, length); }
void __aeabi_memcpy8(void *to, const void *from, size_t length) { memcpy(to, from, length); }
#endif
