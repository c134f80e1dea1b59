/* Code that looks as if it took less stack than it does. */
volatile int count = 5, at;

/* LLVM adds `count * 16` to the frame's address, and then subtracts the rest. */
__attribute__((export_name("remainder"))) int remainder_of(void) {
  volatile char fixed[32];
  fixed[at] = 2;
  volatile char rest[(300 - count) * 16];
  rest[at] = 1;
  return rest[at] + fixed[at];
}

#ifdef STUB
int yield(void) {
  volatile char bytes[2000];
  return bytes[at];
}
#else
int yield(void) __attribute__((import_module("wasi_snapshot_preview1"), import_name("sched_yield")));
int wait(void) { return yield() + 1; }
#endif
