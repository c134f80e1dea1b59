//! A generator of freestanding C programs that use the stack in many ways, and have no recursion.

use crate::support::Random;

/// Each function is a root, named `f0`, `f1` and so on. It calls only those with lower numbers.
pub const FUNCTIONS: usize = 2 * SHAPES.len();

const PRELUDE: &str = "\
#include <stdarg.h>
#define APART __attribute__((noinline))
volatile unsigned sink;
volatile unsigned long long wide = 0x123456789abcdef;
APART void touch(volatile char *bytes, unsigned length) { bytes[0] = 1; bytes[length - 1] = 2; }
";

/// Functions in which `SELF` stands for the name, `NEXT` for any earlier function, and `SIZE` for a number.
const SHAPES: [&str; 13] = [
    // A leaf, which on x86-64 may use the red zone.
    "APART unsigned SELF(unsigned x) { volatile char b[SIZE]; b[0] = x; return b[0]; }",
    "APART unsigned SELF(unsigned x) { char b[SIZE]; touch(b, sizeof b); return NEXT(x + 1) + NEXT(x) + b[0]; }",
    // A frame that is too large for one instruction.
    "APART unsigned SELF(unsigned x) { char b[SIZE + 4100]; touch(b, sizeof b); return NEXT(x) + b[0]; }",
    "APART unsigned SELF_many(unsigned a, unsigned b, unsigned c, unsigned d, unsigned e, unsigned f,
         unsigned g, unsigned h, unsigned i, unsigned j, unsigned long long k) {
       return NEXT(a) + b + c + d + e + f + g + h + i + j + k;
     }
     APART unsigned SELF(unsigned x) {
       return SELF_many(x, sink, sink, sink, sink, sink, sink, sink, sink, sink, wide) + NEXT(x);
     }",
    "APART unsigned SELF_sum(unsigned count, ...) {
       va_list list; va_start(list, count); unsigned sum = 0;
       while (count--) sum += va_arg(list, unsigned);
       va_end(list); return NEXT(sum) + 1;
     }
     APART unsigned SELF(unsigned x) { return SELF_sum(9, x, 1, 2, 3, 4, 5, 6, 7, 8) + 1; }",
    "struct SELF_big { unsigned words[SIZE / 8 + 2]; } SELF_value;
     APART unsigned SELF_take(unsigned x, struct SELF_big big) {
       touch((char *)&big, sizeof big); return NEXT(x) + big.words[1];
     }
     APART unsigned SELF(unsigned x) { return SELF_take(x, SELF_value) + 1; }",
    // On i386, a function that returns a struct pops the pointer to it.
    "struct SELF_made { unsigned words[SIZE / 8 + 5]; };
     APART struct SELF_made SELF_make(unsigned x) {
       struct SELF_made made; touch((char *)&made, sizeof made); made.words[1] = NEXT(x); return made;
     }
     APART unsigned SELF(unsigned x) { return SELF_make(x).words[1] + SELF_make(x + 1).words[1] + NEXT(x); }",
    "APART unsigned SELF(unsigned x) { _Alignas(128) char b[SIZE]; touch(b, sizeof b); return NEXT(x) + b[0]; }",
    "APART unsigned SELF(unsigned x) {
       switch (x % 9) {
       case 0: return NEXT(x) + 3;
       case 1: sink = 7; break;
       case 2: return NEXT(x + 5);
       case 3: sink ^= x; break;
       case 4: sink += NEXT(x / 2); break;
       case 5: sink <<= 3; break;
       case 6: return NEXT(sink) * 5;
       case 7: sink -= 11; break;
       }
       return x;
     }",
    // Tail calls, with and without a frame before them.
    "APART unsigned SELF(unsigned x) { if (x & 1) return NEXT(x / 2); return NEXT(x + 3); }",
    "APART unsigned SELF(unsigned x) { { char b[SIZE]; touch(b, sizeof b); } return NEXT(x); }",
    "static unsigned (*const SELF_table[])(unsigned) = { NEXT, NEXT, NEXT, NEXT };
     APART unsigned SELF(unsigned x) { return SELF_table[x & 3](x / 2) + 1; }",
    "APART unsigned SELF(unsigned x) { return NEXT(x) + wide / (x + 3) + (long long)wide % (x + 7); }",
];

/// The source of a program that has every shape twice, and a list `roots` of its functions.
pub fn generate(random: &mut Random) -> String {
    let mut source = PRELUDE.to_owned();
    let mut shapes = SHAPES.repeat(2);
    for number in 0..FUNCTIONS {
        // The first function has nothing to call.
        let index = if number == 0 {
            0
        } else {
            random.below(shapes.len())
        };
        let mut text = shapes
            .swap_remove(index)
            .replace("SELF", &format!("f{number}"));
        text = text.replace("SIZE", &(1 + random.below(300)).to_string());
        while text.contains("NEXT") {
            text = text.replacen("NEXT", &format!("f{}", random.below(number)), 1);
        }
        source += &text;
        source += "\n";
    }
    let names: Vec<String> = (0..FUNCTIONS).map(|number| format!("f{number}")).collect();
    source
        + &format!(
            "unsigned (*const roots[])(unsigned) = {{ {}, 0 }};\n",
            names.join(", ")
        )
}
