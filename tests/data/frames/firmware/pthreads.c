#include <pthread.h>
#include <stdio.h>

volatile int sink;
#define THREAD(name)                                                                                                   \
  static void *name(void *argument) {                                                                                  \
    sink = __COUNTER__;                                                                                                \
    return argument;                                                                                                   \
  }
THREAD(sized_262144) THREAD(again_393216) THREAD(wrapped_524288) THREAD(wrapped_655360) THREAD(pool_786432)
THREAD(unsized_default) THREAD(unsized_computed)

void *(*volatile choice)(void *);

__attribute__((noinline)) static pthread_t spawn(void *(*entry)(void *), size_t size) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_JOINABLE);
  if (pthread_create(&thread, &attributes, entry, 0)) perror("pthread_create");
  pthread_attr_destroy(&attributes);
  return thread;
}

__attribute__((noinline)) void doubtful_pointer(void) {
  pthread_t thread;
  pthread_create(&thread, 0, choice, 0);
}

int main(int count, char **arguments) {
  static pthread_t threads[8];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 262144);
  pthread_create(&threads[0], &attributes, sized_262144, 0);
  puts("started");
  pthread_attr_setstacksize(&attributes, 393216);
  pthread_create(&threads[1], &attributes, again_393216, 0);
  pthread_attr_setstacksize(&attributes, 786432);
  for (int i = 0; i < count; i++) pthread_create(&threads[i], &attributes, pool_786432, arguments[i]);
  pthread_create(&threads[2], 0, unsized_default, 0);
  spawn(wrapped_524288, 524288);
  spawn(wrapped_655360, 655360);
  spawn(unsized_computed, count << 20);
  doubtful_pointer();
  return 0;
}
