//! What a frame hands to the renderer.

use crate::planet::tile::{Cells, Layout, Record, Slot};
use crate::planet::voxel::Shown;

/// One frame's changes, merged. No slot is in a list twice.
pub struct Stage {
    /// Counts lattices: when it changes, nothing staged before is in use.
    pub generation: u64,
    pub layout: Layout,
    /// The slots that must be allocated.
    pub room: usize,
    pub cells: Vec<(Slot, Cells)>,
    pub records: Vec<(Slot, Record)>,
    /// What the views see, if that or the room has changed.
    pub visible: Option<Vec<Slot>>,
    /// What casts shadows, likewise.
    pub casters: Option<Vec<Slot>>,
    /// The chunks that those two leave out, as they have meshes of their own. It comes with either.
    pub dug: Option<Vec<Shown>>,
}
