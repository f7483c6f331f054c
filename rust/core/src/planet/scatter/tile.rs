//! A placed plot, in the form that is drawn from. `scatter_cull.glsl` reads the same.

use glam::{DVec3, IVec3, Vec3};

use super::place::Placer;
use super::points::{Plot, place_of};
use crate::Error;
use crate::planet::geometry::Key;

/// How long the instances of a tile take to grow, once it has come.
pub const FADE_MS: u32 = 400;
/// An instance shrinks over this last fraction of the distance to which it is drawn.
pub(super) const FADE_FRACTION: f32 = 0.15;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Packed {
    /// From the tile's origin to the finest ground.
    pub offset: [f32; 3],
    pub place: [u32; 2],
    pub rotation: [i16; 4],
    pub size: u16,
    /// The square root of the share of the density at which it appears. The higher, the sooner it is thinned out.
    pub rarity: u16,
    pub color: [u8; 4],
}

impl Packed {
    pub(super) fn get_rarity(&self) -> f32 {
        f32::from(self.rarity.max(1)) / 65535.0
    }
}

#[derive(PartialEq)]
pub struct Tile {
    pub key: Key,
    /// Whole metres, as a chunk's origin is.
    pub origin: IVec3,
    pub instances: Vec<Packed>,
}

/// How far a layer's instances are seen, and how large.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Sight {
    pub view_distance: f32,
    /// Beyond this, the density falls with the square of the distance.
    pub thinning_distance: f32,
    /// Likewise, where the limits are not enough for more.
    pub crowded_distance: f32,
    /// When crowded, instances that are less rare than this count as this rare.
    pub least_rarity: f32,
}

impl Sight {
    /// From 1, full size, down to 0 at the distance to which the instance is seen.
    pub fn growth(&self, instance: &Packed, distance: f32) -> f32 {
        let max_distance = self.compute_max_distance(instance);
        ((max_distance - distance) / (FADE_FRACTION * max_distance + 1e-6)).clamp(0.0, 1.0)
    }

    pub(super) fn compute_max_distance(&self, instance: &Packed) -> f32 {
        let rarity = instance.get_rarity();
        let thinned = (self.thinning_distance / rarity).min(self.crowded_distance / rarity.max(self.least_rarity));
        thinned.min(self.view_distance * (1.0 - 0.1 * rarity))
    }
}

impl Tile {
    /// Each instance, with its distance from the nearest of `eyes`.
    pub(super) fn compute_distances(&self, eyes: &[DVec3]) -> impl Iterator<Item = (&Packed, f32)> {
        let eyes: Vec<Vec3> = eyes.iter().map(|eye| (eye - self.origin.as_dvec3()).as_vec3()).collect();
        self.instances.iter().map(move |instance| {
            let squares = eyes.iter().map(|eye| eye.distance_squared(instance.offset.into()));
            (instance, squares.fold(f32::MAX, f32::min).sqrt())
        })
    }

    pub(super) fn place(placer: &Placer, plot: Plot) -> Result<Tile, Error> {
        let (mut origin, mut instances) = (None, Vec::with_capacity(1 << (2 * (plot.last_level - plot.key.depth()))));
        placer.visit(
            plot,
            |_| true,
            |instance| {
                let origin: DVec3 = *origin.get_or_insert_with(|| instance.position.round());
                instances.push(Packed {
                    offset: (instance.position - origin).as_vec3().to_array(),
                    place: place_of(instance.id),
                    rotation: instance.rotation.to_array().map(|part| (part * 32767.0) as i16),
                    size: instance.size,
                    rarity: (instance.share.sqrt() * 65535.0) as u16,
                    color: instance.color,
                });
            },
        )?;
        instances.shrink_to_fit();
        Ok(Tile { key: plot.key, origin: origin.unwrap_or_default().as_ivec3(), instances })
    }
}
