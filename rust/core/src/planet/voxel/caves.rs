//! Where natural caves are opened.

use std::hash::BuildHasher;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxBuildHasher;

use super::site::Sector;
use crate::edit::{Extent, Zone};
use crate::math::Region;

/// Finest cells from a window's centre to its sides.
const WINDOW_CELLS: f64 = 128.0;
/// The share of that by which an eye may stray before its window follows.
const STRAY: f64 = 0.3;

/// A window is part of the field like an edit: the same at every level, so it opens no seam.
#[derive(Clone, PartialEq)]
pub(crate) enum Caves {
    /// For queries and colliders.
    Everywhere,
    /// For the picture: in cubes around the eyes, and closed off at their sides.
    Windows(Arc<[Region]>),
}

/// Names how much of the caves a block has.
pub(super) type Sight = u64;
pub(super) const BLIND: Sight = 0;
const WHOLE: Sight = 1;

impl Default for Caves {
    fn default() -> Caves {
        Caves::Windows(Arc::default())
    }
}

impl Caves {
    pub(crate) fn reach(cell: f64) -> f64 {
        WINDOW_CELLS * cell
    }

    pub(crate) fn windows(&self) -> &[Region] {
        match self {
            Caves::Everywhere => &[],
            Caves::Windows(windows) => windows,
        }
    }

    /// Keeps the windows that still suit an eye.
    pub(crate) fn following(&self, eyes: impl Iterator<Item = DVec3>, cell: f64) -> Caves {
        let half = DVec3::splat(Caves::reach(cell));
        let suits = |window: &&Region, eye: DVec3| (window.centre() - eye).abs().max_element() < STRAY * half.x;
        let window =
            |eye| self.windows().iter().find(|old| suits(old, eye)).copied().unwrap_or(Region::about(eye, half));
        let windows: Vec<Region> = eyes.map(window).collect();
        if windows == self.windows() { self.clone() } else { Caves::Windows(windows.into()) }
    }

    pub(crate) fn holds(&self, point: DVec3) -> bool {
        *self == Caves::Everywhere || self.windows().iter().any(|window| window.distance_to(point) == 0.0)
    }

    /// Holds the caves in `sector`.
    pub(crate) fn extent_in(&self, sector: &Sector) -> Option<Extent> {
        let extents = self.windows().iter().map(|&window| Extent::from(window));
        let near = extents.filter(|extent| sector.touches(extent)).reduce(|a, b| a.joined(&b));
        if *self == Caves::Everywhere { Some(Extent::EVERYWHERE) } else { near }
    }

    /// Of a block in `sector` and within `region`.
    pub(crate) fn sight(&self, sector: &Sector, region: &Region) -> Sight {
        let mut sight = if *self == Caves::Everywhere { WHOLE } else { BLIND };
        for window in self.windows().iter().filter(|&&window| window.touches(region) && sector.touches(&window.into()))
        {
            if window.within(region) == *region {
                return WHOLE;
            }
            sight = FxBuildHasher.hash_one((sight, window.low.to_array().map(f64::to_bits))) | 2;
        }
        sight
    }
}
