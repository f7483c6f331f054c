//! Parts of a planet whose ground has changed.

use glam::DVec3;

use crate::planet::geometry::lattice::{Key, Lattice};

/// The directions within `angle` radians of the unit vector `axis`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cap {
    pub axis: DVec3,
    pub angle: f64,
}

/// Between two unit vectors. The chord, unlike the dot product, resolves a centimetre on an Earth.
#[inline]
pub(crate) fn angle_between(a: DVec3, b: DVec3) -> f64 {
    2.0 * (a.distance(b) / 2.0).min(1.0).asin()
}

impl Cap {
    /// Holds some unit directions, and the short arcs between them.
    pub fn holding(directions: impl IntoIterator<Item = DVec3, IntoIter: Clone>) -> Cap {
        let directions = directions.into_iter();
        let axis = directions.clone().sum::<DVec3>().normalize_or(DVec3::Y);
        let chord = directions.map(|direction| direction.distance_squared(axis)).fold(0.0, f64::max).sqrt();
        // A cap of more than half the sphere no longer holds the arcs between its points.
        Cap { axis, angle: if chord < 1.4 { 2.0 * (chord / 2.0).asin() } else { std::f64::consts::PI } }
    }

    pub fn grown(self, angle: f64) -> Cap {
        Cap { angle: self.angle + angle, ..self }
    }

    /// Holds a chunk's samples, with their rim.
    pub fn around(key: Key, lattice: &Lattice) -> Cap {
        let res = lattice.chunk_res as f64;
        let cells = res / 2.0 + res / lattice.chunk_res.max(lattice.tile_res) as f64;
        Cap { axis: key.centre(), angle: cells * lattice.longest_edge(key.depth()) / lattice.radius }
    }

    pub fn touches(&self, other: &Cap) -> bool {
        let (chord, reach) = (self.axis.distance(other.axis), self.angle + other.angle);
        // An arc is from 1 to π/2 times as long as its chord, so most answers need no arcsine.
        chord <= reach && (1.6 * chord <= reach || angle_between(self.axis, other.axis) <= reach)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    Everywhere,
    Caps(Vec<Cap>),
}

impl Scope {
    /// Testing every chunk against more than these costs about as much as rebaking it.
    const MOST_CAPS: usize = 1024;

    pub fn join(self, other: Scope) -> Scope {
        match (self, other) {
            (Scope::Caps(mut caps), Scope::Caps(more)) if caps.len() + more.len() <= Self::MOST_CAPS => {
                caps.extend(more);
                Scope::Caps(caps)
            }
            _ => Scope::Everywhere,
        }
    }

    pub fn touches(&self, cap: &Cap) -> bool {
        match self {
            Scope::Everywhere => true,
            Scope::Caps(caps) => caps.iter().any(|own| own.touches(cap)),
        }
    }

    pub fn touches_chunk(&self, key: Key, lattice: &Lattice) -> bool {
        *self == Scope::Everywhere || self.touches(&Cap::around(key, lattice))
    }
}
