#include "kernels.h"

TASK(started_2048) TASK(listed_1024) TASK(listed_3072)

static const struct Job started = {1, 2, started_2048};
__attribute__((section(".threads"), used)) const struct Job jobs_at_boot[] = {{1, 1, listed_1024}, {2, 3, listed_3072}};

__attribute__((used)) int main(void) {
  job_start(&started);
  return 0;
}
