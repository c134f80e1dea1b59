// Loops that are and are not vectorized. remake.sh compiles them; with -DBEFORE, `shift` is vectorized too.
extern float measure(float);

void scale(float *restrict out, const float *restrict in, int count) {
  for (int at = 0; at < count; at++)
    out[at] = in[at] * 2;
}

float total(const float *values, int count) {
  float sum = 0;
  for (int at = 0; at < count; at++)
    sum += values[at];
  return sum;
}

#ifdef BEFORE
#define FROM 0
#else
#define FROM 2
#endif

void shift(int *values, int count) {
  for (int at = 2; at < count; at++)
    values[at] = values[at - FROM / 2] * 3 + values[at - FROM] + values[at + 1];
}

void apply(float *values, int count) {
#pragma clang loop vectorize(enable)
  for (int at = 0; at < count; at++)
    values[at] = measure(values[at]);
}

static void tally(int *counts, const int *keys, int count) {
  for (int at = 0; at < count; at++)
    counts[keys[at]]++;
}

void histogram(int *counts, const int *keys, int count) { tally(counts, keys, count); }

void divide(long *restrict out, const long *in, long by, int count) {
  for (int at = 0; at < count; at++)
    out[at] = in[at * 7] / by;
}
