//! The cell that holds each extension object's Rust state. The bindings fix its module, type and method names.
//!
//! A conflicting borrow blocks if another thread holds it, and is an error if this thread does.

pub mod blocking;

#[cfg(test)]
mod tests;
