// A note keeper: indexes notes, archives them, answers queries, then idles as a server would.
#include "index.h"

#include <cstdio>
#include <cstdlib>
#include <unistd.h>

static const char *const WORDS[] = {"stack", "heap", "frame", "inline", "cache", "branch", "vector", "linker"};

NOINLINE static void import_notes(Index &index, int count) {
  char text[1024];
  for (int id = 0; id < count; id++) {
    std::snprintf(text, sizeof text, "%s %s %s", WORDS[id % 8], WORDS[id / 8 % 8], WORDS[id / 64 % 8]);
    index.add_note(id, text);
    index.archive_note(text);
  }
}

NOINLINE static int answer_queries(const Index &index, int count) {
  int total = 0;
  // AFTER PROFILING: a misspelled query is corrected first.
  total += edit_distance("stakc", WORDS[0]); // AFTER PROFILING
  for (int i = 0; i < count; i++)
    total += run_query(index, WORDS[i % 8]);
  return total;
}

NOINLINE static char *reserve_journal() {
  // AFTER PROFILING: the journal is kept for crash reports.
  return new char[192 * 1024];
}

int main(int argc, char **argv) {
  Index index;
  index.load_stop_words();
  char *journal = reserve_journal();
  import_notes(index, 600);
  int total = answer_queries(index, 400);
  char *kept = nullptr;
  for (int i = 0; i < 50; i++) {
    Exporter *exporter = make_exporter(i == 0);
    char *page = run_export(*exporter, 2000);
    if (i == 0) {
      kept = page;
    } else {
      scan_block(page, 256);
      delete[] page;
    }
    delete exporter;
  }
  sleep(argc > 1 ? std::atoi(argv[1]) : 0);
  std::printf("%d %p\n", total, static_cast<void *>(journal));
  delete[] kept;
  delete[] journal;
}
