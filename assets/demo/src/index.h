// An inverted index over a few thousand generated notes.
#pragma once
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#define NOINLINE __attribute__((noinline))

NOINLINE char *new_block(std::size_t size);

struct Postings {
  std::vector<int> notes;
};

class Index {
public:
  ~Index();
  NOINLINE void add_note(int id, const char *text);
  NOINLINE void archive_note(const char *text);
  NOINLINE void load_stop_words();
  const Postings *find(const std::string &word) const;

private:
  std::map<std::string, Postings> words;
  std::vector<char *> archive;
  char *stop_words = nullptr;
};

struct Exporter {
  virtual char *render(int notes) = 0;
  virtual ~Exporter() = default;
};

NOINLINE Exporter *make_exporter(bool snapshot);
NOINLINE char *run_export(Exporter &exporter, int notes);
NOINLINE int run_query(const Index &index, const char *query);
NOINLINE int edit_distance(const char *a, const char *b);
NOINLINE void scan_block(char *block, std::size_t size);
