// Calls of every kind, among instructions that do and do not yield a value.
struct Guard { ~Guard(); };
struct Pair { double low, high; };
extern "C" {
int print(const char *, ...);
Pair split(float);
void *make(unsigned long);
void target(int);

__attribute__((always_inline)) static inline void *wrapped(unsigned long size) {
  return make(size);
}

__attribute__((noinline)) void named(int value) { target(value); }
void other_name(int) __attribute__((weak, alias("named")));

void *everything(int *counter, void (*callback)(), float ratio) {
  Guard guard;
  int seen = __atomic_fetch_add(counter, 1, __ATOMIC_SEQ_CST);
  __atomic_compare_exchange_n(counter, &seen, 7, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  print("%f", split(-ratio).high);
  asm volatile("nop");
  callback();
  other_name(seen > 3 ? seen : *counter);
  return wrapped(seen);
}

void *resolver() { extern void *choice; return choice; }
void chosen(int) __attribute__((ifunc("resolver")));
void last() { chosen(1); }
}
