mod spans;
pub mod subzero;
pub mod trace;
