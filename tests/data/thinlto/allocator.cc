// Model-written. It stands in for an allocator that takes hints, and counts the cold bytes.
#include <cstdio>
#include <new>

enum class __hot_cold_t : unsigned char {};

static struct Tally {
  std::size_t cold = 0;
  ~Tally() { std::printf("cold bytes: %zu\n", cold); }
} tally;

void *operator new[](std::size_t bytes, __hot_cold_t hint) {
  if (static_cast<unsigned char>(hint) < 128) tally.cold += bytes;
  return operator new[](bytes);
}
