/* Pieces of an energy meter for small processors. Each root takes its deepest path in one run, and needs no division. */
#include <stdint.h>

#define APART __attribute__((noinline))
#define USE(size) do { uint8_t bytes[size]; fill(bytes, size); } while (0)
#if defined __AVR__ && !defined __clang__
#define IN_FLASH __flash
#else
#define IN_FLASH
#endif

volatile uint8_t dial = 3, lamp;
APART void fill(uint8_t *bytes, unsigned count) {
  volatile uint8_t *to = bytes;
  while (count--) *to++ = dial;
}

/* AVR makes a frame of two bytes with `rcall .+0`. */
APART void read_pulse(void) { USE(2); }
APART void read_phase(void) { USE(20); }
APART void read_totals(void) { USE(LARGE); }
void nested(void) { USE(5); read_phase(); read_pulse(); lamp = 1; }
void large_frame(void) { read_totals(); lamp = 2; }

APART void handle(uint8_t key) {
  switch (key) {
  case 4: lamp = 9; break;
  case 5: read_pulse(); lamp = 8; break;
  case 6: lamp ^= 7; break;
  case 7: lamp += dial; break;
  case 8: read_phase(); lamp = 5; break;
  case 9: lamp <<= 1; break;
  case 10: lamp = ~dial; break;
  case 11: lamp &= 3; break;
  case 12: lamp = dial + 2; break;
  case 13: lamp |= 64; break;
  }
}
void by_switch(void) { for (uint8_t key = dial; key < 15; key++) handle(key); }

static void (*const IN_FLASH readers[])(void) = {read_pulse, read_phase};
void by_table(void) { readers[dial & 1](); lamp = 3; }

APART void twice(void (*step)(void)) { step(); step(); lamp = 4; }
void by_argument(void) { twice(read_phase); lamp = 5; }

APART uint8_t last(uint8_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t e, uint32_t f, uint32_t g, uint32_t h) {
  read_pulse();
  return a + b + c + d + e + f + g + h;
}
void many_arguments(void) { lamp = last(dial, dial, dial, dial, dial, dial, dial, dial); }

void (*volatile hook)(void) = read_pulse;
void open_pointer(void) { hook(); lamp = 6; }

void (*const roots[])(void) = {nested, large_frame, by_switch, by_table, by_argument, many_arguments, open_pointer, 0};
