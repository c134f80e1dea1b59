/* Model-written. Callbacks that get to their calls in different ways, most of them of one type. */
#define APART __attribute__((noinline))
#define CALLBACK(name, n) \
    APART static int name(int x) { volatile char page[n]; page[x & 7] = n / 8; return page[0]; }

typedef int (*handler)(int);

volatile int input;

CALLBACK(uart_read, 16)
CALLBACK(uart_write, 32)
CALLBACK(spi_read, 48)
CALLBACK(spi_write, 64)
CALLBACK(on_tick, 80)
CALLBACK(on_idle, 96)
CALLBACK(fast_hook, 112)
CALLBACK(slow_hook, 128)
CALLBACK(on_event, 144)
CALLBACK(on_job, 160)
CALLBACK(chosen, 176)
#ifdef NEW_TIMER
CALLBACK(on_alarm, 1000)
#endif

APART static void on_log(const char *text, int level) { input = text[level]; }

/* Two members of one type, filled in data. */
struct device { int id; handler read; handler write; };
struct device uart = {1, uart_read, uart_write}, spi = {2, spi_read, spi_write};
struct device *volatile current = &uart;

APART int call_read(struct device *device) { return device->read(1) + 1; }
APART int call_write(void *context) { struct device *device = context; return device->write(2); }

/* A list, filled through an argument that is passed on the stack. */
typedef struct timer { struct timer *next; long period; handler expired; } timer;
timer timers[3], *first_timer;

APART void start_timer(timer *t, long a, long b, long c, long d, long e, long f, long g, handler expired) {
    t->period = a + b + c + d + e + f + g;
    t->expired = expired;
    t->next = first_timer;
    first_timer = t;
}

APART void call_timers(void) {
    for (timer *t = first_timer; t; t = t->next) input = t->expired(3);
}

/* Plain variables, one of them set by a condition, and an array. */
handler hook, events[8];
void (*logger)(const char *, int);

APART int call_hook(void) { return hook ? hook(4) + 1 : 0; }
APART int call_event(int index) { return events[index](5) + 1; }
APART void call_logger(void) { logger("text", 1); input = 0; }

/* A struct on the stack, and a result. */
struct job { int priority; handler run; };
struct job *volatile running;

APART int call_job(void) { return running->run(6) + 1; }
APART handler choose(void) { return input ? chosen : 0; }
APART int call_result(void) { return choose()(7) + 1; }

int main(void) {
    struct job job = {input, on_job};
    int n = input;
    running = &job;
    start_timer(&timers[0], n, input, input, input, input, input, input, on_tick);
    start_timer(&timers[1], input, n, input, input, input, input, input, on_idle);
#ifdef NEW_TIMER
    start_timer(&timers[2], input, input, n, input, input, input, input, on_alarm);
#endif
    hook = input ? fast_hook : slow_hook;
    events[input] = on_event;
    logger = on_log;
    if (input) current = &spi;
    call_timers();
    call_logger();
    n = call_read(current) + call_write(current) + call_hook() + call_event(input) + call_job() + call_result();
    running = 0;
    return n;
}
