// A handler, which runs after its callee has left the stack pointer lowered.
extern "C" void poll(volatile char *state);

struct Door {
    volatile char state[32];
    __attribute__((noinline)) ~Door() {
        volatile char latch[400];
        latch[state[0]] = 1;
    }
};

extern "C" __attribute__((export_name("guard"))) void guard() {
    Door door;
    poll(door.state);
}
