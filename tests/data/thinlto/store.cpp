// Model-written.
#include "store.h"

[[gnu::noinline]] char *make(int bytes) { return new char[bytes]; }

char *make_small(int bytes) { return new char[bytes]; }

char *make_name() {
  char *name = make_small(700);
  name[0] = 0;
  return name;
}

char *Source::read(int bytes) {
  char *block = make(bytes);
  block[0] = 1;
  return block;
}

static Source only;
static Source *volatile current = &only;
Source &source() { return *current; }
