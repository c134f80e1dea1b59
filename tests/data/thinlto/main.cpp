// Model-written. What lives through the sleep is cold.
#include <unistd.h>

#include "store.h"

char *volatile kept[4];

int main() {
  kept[0] = make(4000);
  kept[1] = source().read(20000);
  kept[2] = new char[1000];
  kept[3] = make_name();
  delete[] make_small(7);
  delete[] make(300);
  delete[] source().read(60);
  usleep(1200000);
  for (char *block : kept) delete[] block;
}
