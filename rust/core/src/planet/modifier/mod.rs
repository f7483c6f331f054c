//! Shapes pressed into a planet's ground, and pins that stand on it.
//!
//! [`Site`] holds what the user has placed, and works out what each change moves. It hands out
//! [`Stamps`], a snapshot that costs nothing to copy.

mod design;
mod index;
mod pad;
mod pin;
mod press;
mod road;
mod set;
mod site;
mod stamp;

pub use design::{Design, Finish, Flaw, Form, Knot, MOST_KNOTS};
pub use pad::{Outline, Picture, Relief};
pub use pin::{Place, Survey};
pub use set::Stamps;
pub use site::{Id, Plan, Site};
