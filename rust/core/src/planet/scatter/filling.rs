//! A tile as the buffers of plain MultiMeshes: the compute pass's work, for a renderer that has none.

use glam::{Affine3A, DVec3, Quat, Vec3};

use super::drawn::Drawn;
use super::place::Sizes;
use super::tile::{Sight, Tile};

/// The rows of a transform, a colour, and four custom floats.
pub const PLAIN_FLOATS: usize = 20;

/// Positions are from the tile's origin.
#[derive(Default)]
pub struct Filling {
    /// For the near mesh and the far one.
    pub floats: [Vec<f32>; 2],
    /// The box that holds the origins of the instances that are seen.
    pub low: Vec3,
    pub high: Vec3,
    /// From an eye to the nearest instance, seen or not.
    pub nearest: f32,
}

impl Filling {
    /// Stands each instance that the `eyes` see on the drawn ground.
    pub fn fill(&mut self, tile: &Tile, drawn: &Drawn, eyes: &[DVec3], sight: &Sight, sizes: Sizes, far_distance: f32) {
        self.floats.iter_mut().for_each(Vec::clear);
        (self.low, self.high, self.nearest) = (Vec3::MAX, Vec3::MIN, 1e9);
        let (Some(start), origin) = (drawn.covering(tile.key), tile.origin.as_dvec3()) else { return };
        for (instance, distance) in tile.compute_distances(eyes) {
            let offset = Vec3::from(instance.offset);
            self.nearest = self.nearest.min(distance);
            let size = sizes.of(instance.size) * sight.growth(instance, distance);
            if size <= 0.0 {
                continue;
            }
            let seat =
                (drawn.seat(start, instance.place, origin + offset.as_dvec3(), distance.into()) - origin).as_vec3();
            (self.low, self.high) = (self.low.min(seat), self.high.max(seat));
            let rotation = Quat::from_array(instance.rotation.map(f32::from)).normalize();
            let [x, y, z, at] =
                Affine3A::from_scale_rotation_translation(Vec3::splat(size), rotation, seat).to_cols_array_2d();
            let [first, second, third] = [0, 1, 2].map(|row| [x[row], y[row], z[row], at[row]]);
            let custom = instance.color.map(|byte| f32::from(byte) / 255.0);
            // Each instance changes its mesh at a distance of its own, so that no line sweeps the ground.
            let is_far = distance > far_distance * (0.9 + 0.2 * custom[3]);
            self.floats[usize::from(is_far)].extend_from_slice([first, second, third, [1.0; 4], custom].as_flattened());
        }
    }
}
