/* A whole program for an ATmega or an ATtiny, with a constructor and two handlers. */
#include <avr/interrupt.h>
#include <stdint.h>

volatile uint8_t seconds;
#ifdef WITH_SECTION
__attribute__((section(".history"))) uint8_t history[1000] = {1};
#endif

static __attribute__((noinline)) void fill(volatile uint8_t *bytes, uint8_t count) {
  while (count--) *bytes++ = seconds;
}

__attribute__((constructor)) void calibrate(void) { uint8_t samples[40]; fill(samples, sizeof samples); }

ISR(INT0_vect) { seconds = 0; }

ISR(INT1_vect) {
  uint8_t digits[12];
#ifdef NESTS
  NESTS;
#endif
  fill(digits, sizeof digits);
}

int main(void) {
  sei();
  for (;;) {
    switch (seconds) {
    case 0: PORTB = 1; break;
    case 1: PORTB ^= 2; break;
    case 2: DDRB = 3; break;
    case 3: PORTB |= 16; break;
    case 4: DDRB ^= 5; break;
    case 5: PORTD = 6; break;
    case 6: DDRD = 7; break;
    case 7: PORTD ^= 8; break;
    case 8: seconds = 0; break;
    }
  }
}
