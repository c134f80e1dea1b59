pub mod dot;
pub mod hinted_sizes;
