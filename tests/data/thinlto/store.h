// Model-written. `make` serves cold and not-cold callers, directly and through a virtual call.
char *make(int bytes);

struct Source {
  virtual char *read(int bytes);
};
Source &source();
