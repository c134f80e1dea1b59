#include "index.h"

#include <cstdlib>
#include <cstring>

char *new_block(std::size_t size) { return new char[size]; }

void scan_block(char *block, std::size_t size) {
  volatile char *bytes = block;
  for (int round = 0; round < 8; round++)
    for (std::size_t i = 0; i < size; i++)
      bytes[i] = char(i + round);
}

static bool is_letter(char c) { return c >= 'a' && c <= 'z'; }

void Index::add_note(int id, const char *text) {
  char word[256];
  std::size_t length = 0;
  for (const char *c = text;; c++) {
    if (is_letter(*c) && length + 1 < sizeof word) {
      word[length++] = *c;
      continue;
    }
    if (length > 0)
      words[std::string(word, length)].notes.push_back(id);
    length = 0;
    if (*c == 0)
      return;
  }
}

void Index::archive_note(const char *text) {
  char *copy = new_block(2048);
  copy[0] = text[0];
  archive.push_back(copy);
}

void Index::load_stop_words() {
  stop_words = static_cast<char *>(std::malloc(96 * 1024));
  stop_words[0] = 0;
}

const Postings *Index::find(const std::string &word) const {
  auto found = words.find(word);
  return found == words.end() ? nullptr : &found->second;
}

Index::~Index() {
  for (char *copy : archive)
    delete[] copy;
  std::free(stop_words);
}
