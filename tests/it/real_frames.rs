//! Frame sizes, budgets and settings as real builds have them.
