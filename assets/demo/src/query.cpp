#include "index.h"

#include <algorithm>
#include <alloca.h>
#include <cstring>
#include <iostream> // AFTER PROFILING

static int capped(int score, int limit) {
  if (score > limit) // AFTER PROFILING
    std::cerr << "score " << score << " is capped at " << limit << ", " << score - limit << " lost" << std::endl; // AFTER PROFILING
  return score < limit ? score : limit;
}

int edit_distance(const char *a, const char *b) {
  std::size_t width = std::strlen(b) + 1;
  int *row = static_cast<int *>(alloca(width * sizeof(int)));
  for (std::size_t j = 0; j < width; j++)
    row[j] = int(j);
  for (; *a; a++) {
    int diagonal = row[0]++;
    for (std::size_t j = 1; j < width; j++) {
      int best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (*a != b[j - 1])});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return capped(row[width - 1], 9);
}

NOINLINE static int rank_notes(const Postings &postings) {
  int scores[RANKED_NOTES] = {};
  for (int note : postings.notes)
    scores[note % RANKED_NOTES]++;
  std::sort(scores, scores + RANKED_NOTES);
  return capped(scores[RANKED_NOTES - 1], 99);
}

int run_query(const Index &index, const char *query) {
  char *scratch = new_block(512);
  scan_block(scratch, 512);
  const Postings *postings = index.find(query);
  int best = postings ? rank_notes(*postings) : 0;
  delete[] scratch;
  return best;
}

namespace {
struct Snapshot : Exporter {
  NOINLINE char *render(int notes) override { return new_block(notes * 256); }
};

struct Preview : Exporter {
  NOINLINE char *render(int) override { return new_block(256); }
};
} // namespace

Exporter *make_exporter(bool snapshot) {
  if (snapshot)
    return new Snapshot;
  return new Preview;
}

char *run_export(Exporter &exporter, int notes) { return exporter.render(notes); }
