// A controller for a pottery kiln. Each exported function makes its frame in another way.
#define EXPORT(name) __attribute__((export_name(#name))) name
#define APART __attribute__((noinline))

int mix(volatile char *samples, int count);
__attribute__((import_module("panel"), import_name("show"))) void show(volatile char *text);
__attribute__((import_module("wasi_snapshot_preview1"), import_name("random_get")))
int random_get(volatile char *bytes, int count);

// A small leaf never writes the stack pointer.
APART int smooth(int n) {
    volatile char window[48];
    window[n & 31] = 1;
    return window[3];
}

APART static int heat(int n) {
    volatile char steps[200];
    return mix(steps, n);
}

APART static int cool(int n) {
    volatile char steps[80];
    return mix(steps, n);
}

// It is in the table too, with another type.
APART static void vent(void) {
    volatile char steps[4000];
    mix(steps, 1);
}

int (*phases[])(int) = {heat, cool};
void (*volatile on_alarm)(void) = vent;

int EXPORT(fire)(int n) {
    volatile char log[32];
    log[0] = phases[n & 1](n);
    return log[0];
}

void EXPORT(alarm)(void) { on_alarm(); }

int EXPORT(calibrate)(int n) {
    _Alignas(64) volatile char table[64];
    return mix(table, n);
}

int EXPORT(schedule)(int n) {
    volatile char slots[n];
    return mix(slots, n);
}

int EXPORT(scratch)(int n) {
    volatile char slots[n];
    slots[n / 2] = 1;
    return slots[0];
}

void EXPORT(report)(void) {
    volatile char line[96];
    show(line);
}

int EXPORT(jitter)(void) {
    volatile char seed[16];
    return random_get(seed, 16);
}
