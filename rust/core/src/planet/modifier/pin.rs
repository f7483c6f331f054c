//! Where a pin is asked to be, and the builder's ground under it.

use glam::{DAffine3, DMat3, DVec3};

use super::set::{Rank, Stamps};
use super::site::Id;
use crate::Error;
use crate::planet::geometry::{Directions, Footing, Lattice, Points, coordinates_of, direction_at, upright_at};
use crate::planet::source::Surface;

/// Degrees, and metres above the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub latitude: f64,
    pub longitude: f64,
    pub altitude: f64,
    pub heading: f64,
}

impl Place {
    pub fn up(&self) -> DVec3 {
        direction_at(self.latitude, self.longitude)
    }

    pub fn basis(&self) -> DMat3 {
        upright_at(self.latitude, self.longitude, self.heading)
    }

    /// Where a pin slides to when it is given `pose`, in the planet's frame. It keeps its altitude.
    ///
    /// A drag leaves the basis as it was at the start, which says nothing of the heading at the new
    /// place. So only a turn on the spot, or a pose that is upright where it is, changes the heading.
    pub fn slid_to(mut self, pose: &DAffine3, has_moved: bool) -> Place {
        if has_moved {
            (self.latitude, self.longitude) = coordinates_of(pose.translation);
        }
        let ahead = upright_at(self.latitude, self.longitude, 0.0).transpose() * -pose.z_axis;
        let heading = ahead.x.atan2(-ahead.z).to_degrees();
        let is_upright = pose.y_axis.normalize_or_zero().distance(self.up()) < 1e-6;
        // Less than this is the rounding of a 32-bit basis.
        let is_turned = ((heading - self.heading + 180.0).rem_euclid(360.0) - 180.0).abs() > 1e-3;
        if is_turned && (is_upright || !has_moved) {
            self.heading = heading;
        }
        self
    }
}

/// The triangle under a pin, at the builder's heights. With it, moving a stamp needs no call to the builder.
pub(super) struct Foothold {
    footing: Footing,
    heights: [f64; 3],
}

impl Foothold {
    /// From the centre to the ground that the stamps ranked before `limit` make.
    pub(super) fn distance(&self, stamps: &Stamps, limit: Rank, radius: f64) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.footing.corners.map(|corner| corner[axis]));
        let mut heights = self.heights;
        stamps.visit(Points([&x, &y, &z]), 0.0, limit, |corner, effect| {
            heights[corner] = effect.on(heights[corner], radius)
        });
        Footing::radius(self.footing.weights, radius, &heights)
    }
}

/// Pins whose ground is not known. The builder may be a script that moves pins, so it is asked apart from the site.
pub struct Survey {
    pub(super) pins: Vec<(Id, DVec3)>,
    pub(super) footholds: Vec<Foothold>,
}

impl Survey {
    /// Asks the builder once for all of them. If it fails, they stand on the bare sphere.
    pub fn take(&mut self, lattice: &Lattice, source: &dyn Surface) -> Result<(), Error> {
        let footings: Vec<Footing> =
            self.pins.iter().map(|(_, up)| Footing::under(*up, lattice.cells(lattice.finest))).collect();
        let corners: Directions = footings.iter().flat_map(|footing| footing.corners).collect();
        let found = source.heights_of(&corners);
        let heights = found.as_deref().unwrap_or_default().as_chunks().0.iter().chain(std::iter::repeat(&[0.0; 3]));
        self.footholds =
            footings.into_iter().zip(heights).map(|(footing, &heights)| Foothold { footing, heights }).collect();
        found.map(drop)
    }
}
