typedef volatile int reg;

static inline int clamp(int value, int most) { return value < 0 ? 0 : value > most ? most : value; }

static inline int scaled(reg *port, int gain) {
  port[1] = gain;
  return clamp(port[0] * gain, 4095);
}

int sample(reg *port, int gain);
int show(reg *port, int level);
