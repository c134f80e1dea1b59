// Roots for runner.c that reach their deepest frames through vtables, the array of constructors, and a probed frame.
#define APART __attribute__((noinline))
#define USE(size, x) volatile char bytes[size]; bytes[0] = (x); return bytes[0]

struct Shape {
  virtual unsigned draw(unsigned x) { USE(8, x); }
  virtual unsigned area(unsigned x) { USE(24, x); }
};
struct Named {
  unsigned id = 1;
  virtual unsigned name(unsigned x) { USE(16, x + id); }
};
struct Circle : Shape {
  unsigned draw(unsigned x) override { USE(300, x); }
};
// A call through its second base goes through a thunk.
struct Label : Shape, Named {
  APART unsigned name(unsigned x) override { USE(700, x + id); }
};
// A call through its virtual base goes through a thunk that reads the vtable.
struct Shared : virtual Shape {
  unsigned side = 2;
  APART unsigned area(unsigned x) override { USE(1100, x + side); }
};

Shape plain;
Circle circle;
Label label;
Named named;
// Its constructor runs from .init_array.
Shared shared;
Shape *volatile shapes[4] = {&plain, &circle, &label, &plain};
Named *volatile names[2] = {&named, &label};

APART unsigned prepare(unsigned x) {
  shapes[3] = &shared;
  USE(500, x);
}
unsigned prepared = prepare(1);

extern "C" {
extern void (*const __init_array_start[])(), (*const __init_array_end[])();
APART void __libc_init_array() {
  for (auto constructor = __init_array_start; constructor < __init_array_end; constructor++) (*constructor)();
}

unsigned f0(unsigned x) { __libc_init_array(); return x; }
unsigned f1(unsigned x) { return shapes[x & 3]->draw(x) + 1; }
unsigned f2(unsigned x) { return shapes[x & 3]->area(x); }
unsigned f3(unsigned x) { return names[x & 1]->name(x) + 1; }
unsigned f4(unsigned x) { USE(40000, f1(x)); }

extern unsigned (*const roots[])(unsigned);
unsigned (*const roots[])(unsigned) = {f0, f1, f2, f3, f4, nullptr};
}
