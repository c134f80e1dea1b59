/* A model-written stand-in for a program on ESP-IDF: tasks that a wrapper creates, and a routine in ROM. */
#define APART __attribute__((noinline))
typedef void (*Task)(void *);
volatile int sink;
int ets_printf(const char *format, ...);

APART int xTaskCreatePinnedToCore(Task task, const char *name, unsigned bytes, void *input, unsigned priority,
                                  void **handle, int core) {
  return sink = (int)task + (int)name + bytes + (int)input + priority + (int)handle + core;
}

APART void use(volatile char *bytes) { bytes[0] = 1; }
void blink(void *input) { char bytes[300]; for (;;) use(bytes); }
void report(void *input) { for (;;) ets_printf("."); }

APART int twice(int number) { return 2 * number; }
APART void spawn(Task task, unsigned bytes) {
  sink = twice(sink);
  xTaskCreatePinnedToCore(task, "spawned", bytes, 0, 1, 0, 1);
  sink = 1;
}

void app_main(void) {
  xTaskCreatePinnedToCore(blink, "blink", 2048, 0, 5, 0, 0);
  spawn(report, 4096);
}
