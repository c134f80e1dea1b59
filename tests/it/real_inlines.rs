//! Inlining decisions as real compilers and real builds word them.
