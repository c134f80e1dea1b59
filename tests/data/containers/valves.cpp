// Virtual calls, and with -DCATCH an exception handler.
#define APART __attribute__((noinline))
#define USE(bytes) volatile char buffer[bytes]; buffer[flow] = 1

volatile int flow;

struct Valve {
  APART virtual void open() { USE(300); }
};

struct SlowValve : Valve {
  APART void open() override { USE(900); }
};

Valve plain;
SlowValve slow;
Valve *volatile chosen = &slow;

extern "C" void through_vtable() {
  chosen->open();
  flow = 1;
}

#ifdef CATCH
void may_throw();
APART void recover() { USE(1500); }

extern "C" void with_handler() {
  try {
    may_throw();
  } catch (...) {
    recover();
  }
}
#endif
