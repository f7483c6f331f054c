//! What was done to the ground: an ordered log of commands, and the field that it makes of another.
//!
//! Undo, snapshots, saves and replication are all that one log. Positions are metres in the terrain
//! node's own frame.

mod batch;
mod blocks;
mod blur_cache;
mod command;
mod extent;
mod follower;
pub mod format;
mod history;
mod log;
mod results;
mod sculpture;
mod segment;
mod smoothing;
pub mod sync;
mod tally;
mod tool;

pub use batch::{Batch, Mark, Samples};
pub use blocks::{BlockKey, Cache, Weigh};
pub use command::{Brush, Command, Edit, MOST_REACH, Mode, Shape};
pub use extent::{Extent, Zone};
pub use history::{History, Snapshot, Ticket, Verdict};
pub use log::{Log, MOST_EDITS, Record, Revision};
pub use sculpture::Sculpture;
pub use tally::Tally;
