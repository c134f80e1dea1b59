/* Model-written stand-ins for the creating calls of several kernels. Only their names and arguments are the real ones. */
typedef unsigned long word;
typedef void (*Entry)(void *);
extern volatile word sink;

/* A task's name ends in the bytes of stack that it is given. `unsized` says that no constant gives them. */
#define TASK(name)                                                                                                     \
  void name(void *argument) {                                                                                          \
    volatile char buffer[64];                                                                                          \
    for (;;) buffer[sink & 63] = sizeof #name + __COUNTER__ * 3;                                                       \
  }
#define APART __attribute__((noinline))

long xTaskCreate(Entry, const char *name, word depth, void *argument, word priority, void **handle);
void *xTaskCreateStatic(Entry, const char *name, word depth, void *argument, word priority, word *stack, void *block);
void vTaskStartScheduler(void);

typedef struct {
  const char *name;
  unsigned attr_bits;
  void *cb_mem;
  unsigned cb_size;
  void *stack_mem;
  unsigned stack_size;
  int priority;
  unsigned tz_module, reserved;
} osThreadAttr_t;
void *osThreadNew(Entry, void *argument, const osThreadAttr_t *);

struct StaticThread {
  void *thread, *stack;
  unsigned size;
  Entry entry;
  void *arguments[3];
};
void *z_impl_k_thread_create(void *thread, void *stack, word size, Entry, void *, void *, void *, int priority);
void z_thread_entry(Entry, void *argument);

unsigned _txe_thread_create(void *thread, char *name, Entry, word input, void *stack, word size, unsigned priority);

/* A kernel that only a settings file knows. */
struct Job {
  unsigned short priority, kilobytes;
  Entry run;
};
void job_start(const struct Job *);
