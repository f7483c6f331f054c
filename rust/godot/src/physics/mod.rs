//! Collision and gravity for every terrain node. Ground follows bodies, not cameras.
//!
//! A node owns a [`Mailbox`], posts its ground and its settings there, and holds a [`Membership`]
//! while it is in the tree. The rest happens in [`world`], twice a tick, with no node borrowed.

mod body;
mod extent;
mod gravity;
mod islands;
mod mailbox;
pub mod scatter;
mod site;
mod viewports;
mod world;

pub use gravity::Well;
pub use mailbox::{Mailbox, Settings};
pub use world::{Membership, catch_up, follow_now, shift_world};
