// Model-written. `make` serves cold and not-cold callers, directly and through a virtual call.
char *make(int bytes);
// `make_name` inlines `make_small`, whose own copy keeps the context in its metadata.
char *make_small(int bytes);
char *make_name();

struct Source {
  virtual char *read(int bytes);
};
Source &source();
