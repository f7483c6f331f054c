//! Where an edit is, as the spatial index sees it.

use glam::{DVec3, DVec4};

use crate::math::Region;

/// A box, cut down to a shell about the origin: `w` is the distance from there. On a planet that tells
/// depth, which a tilted box cannot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub low: DVec4,
    pub high: DVec4,
}

impl Extent {
    pub const NOWHERE: Extent = Extent { low: DVec4::INFINITY, high: DVec4::NEG_INFINITY };
    pub const EVERYWHERE: Extent = Extent { low: DVec4::NEG_INFINITY, high: DVec4::INFINITY };

    #[inline]
    pub fn between(low: DVec3, high: DVec3) -> Extent {
        let (nearest, farthest) = (low.max(-high).max(DVec3::ZERO), high.max(-low));
        Extent { low: low.extend(nearest.length()), high: high.extend(farthest.length()) }
    }

    #[inline]
    pub fn region(&self) -> Region {
        Region { low: self.low.truncate(), high: self.high.truncate() }
    }

    #[inline]
    pub fn grown(&self, margin: f64) -> Extent {
        Extent { low: self.low - margin, high: self.high + margin }
    }

    #[inline]
    pub fn joined(&self, other: &Extent) -> Extent {
        Extent { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn holds(&self, other: &Extent) -> bool {
        self.low.cmple(other.low).all() && self.high.cmpge(other.high).all()
    }
}

impl From<Region> for Extent {
    fn from(region: Region) -> Extent {
        Extent::between(region.low, region.high)
    }
}

/// A part of space whose edits can be looked up.
pub trait Zone {
    /// It may err toward true, but must hold for any extent that holds one for which it does.
    fn touches(&self, extent: &Extent) -> bool;
}

impl Zone for Extent {
    #[inline]
    fn touches(&self, other: &Extent) -> bool {
        self.low.cmple(other.high).all() & other.low.cmple(self.high).all()
    }
}

/// All that is within a margin of a zone.
pub(super) struct Near<'a, Z>(pub &'a Z, pub f64);

impl<Z: Zone> Zone for Near<'_, Z> {
    #[inline]
    fn touches(&self, extent: &Extent) -> bool {
        self.0.touches(&extent.grown(self.1))
    }
}
