// The second unit of the kiln's controller.
int smooth(int n);

int mix(volatile char *samples, int count) {
    volatile char sums[16];
    samples[0] = smooth(count);
    sums[count & 15] = samples[0];
    return sums[0];
}
