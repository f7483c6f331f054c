//! Running a user's script: for a planet's builder or a volume's field alike.

mod caller;
mod copy;
mod exports;
pub mod gate;
pub mod host;

pub use caller::{Caller, ThreadSafety, script_problem};
pub use exports::Exports;
