//! Stands a 2D tile map up in 3D.
//!
//! `map` cuts tiles into pieces, one to a cell, and reads their art. `survey` finds the buildings and
//! things that pieces make up, and `build` meshes them. A chunk remembers which cells were read for it,
//! so `streamer` rebuilds just the chunks that an edit can have changed.
//!
//! Lengths are art pixels, in the map's frame: map x is +X, map y is +Z, and the ground is at 0.

mod analysis;
mod area;
pub mod map;
pub mod meshing;
mod queries;
mod solid;
mod streamer;

use std::sync::Arc;

pub use area::Area;
use map::Map;
use meshing::Workshop;
pub use streamer::{Display, Focus, Streamer};

pub use solid::SolidDiorama;

/// No cell further than this from a changed one is built differently for it.
pub const REACH: i32 = 160;

/// The settings that meshes depend on.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Style {
    /// How much darker faces get by their direction, from 0 to 1.
    pub shading: f32,
    /// How much darker corners get, from 0 to 1.
    pub occlusion: f32,
    /// How far water is sunk, as a share of a cell.
    pub water_depth: f32,
}

impl Default for Style {
    fn default() -> Style {
        Style { shading: 0.5, occlusion: 0.6, water_depth: 0.1875 }
    }
}

/// A map as it was at one moment. Any thread may mesh it and ask about it.
#[derive(Clone, Default)]
pub struct Diorama {
    pub map: Arc<Map>,
    style: Style,
    workshop: Arc<Workshop>,
}

impl Diorama {
    pub fn new(map: Arc<Map>, style: Style) -> Diorama {
        Diorama { map, style, workshop: Arc::default() }
    }

    pub fn style(&self) -> Style {
        self.style
    }

    /// The same diorama after an edit, which shares the models built so far.
    pub fn with_map(&self, map: Arc<Map>) -> Diorama {
        Diorama { map, ..self.clone() }
    }

    /// The memory that the models take.
    pub fn model_bytes(&self) -> usize {
        self.workshop.bytes()
    }

    /// Frees the models. They are built again when needed.
    pub fn forget_models(&self) {
        self.workshop.clear();
    }
}
