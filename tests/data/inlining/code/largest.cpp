template <class T> [[gnu::always_inline]] inline T larger(T one, T other) { return one < other ? other : one; }

template <class T> [[gnu::noinline]] T largest(const volatile T *values) { return larger(values[0], values[1]); }

long of_all(const char *chars, const int *ints, const long *longs) {
  return largest(chars) + largest(ints) + largest(longs);
}
