//! The ground as it is on screen, which is coarser than the real one, and morphs.

use glam::{DVec3, USizeVec2};

use super::points::{LEVELS, within};
use crate::planet::geometry::{Heights, Key, triangle_at};
use crate::planet::lod::{Morph, Role, Tree};
use crate::planet::tile::{Layout, Outline, Slot};

/// Triangles with edges above this fraction of the radius are intersected exactly. Smaller ones use a cheaper estimate.
const EXACT_EDGE_FRACTION: f64 = 1.0 / 32.0;

#[derive(Clone, Copy)]
pub struct Drawn<'a> {
    pub tree: &'a Tree,
    pub layout: Layout,
    pub morph: Morph,
    /// Changes whenever the chunks do, as long as the eyes stay still.
    pub version: (u64, u64, usize),
}

impl Drawn<'_> {
    /// The chunk itself if it is in the tree, or else the leaf above it.
    pub fn covering(&self, key: Key) -> Option<Slot> {
        std::iter::successors(Some(key), |key| key.parent()).find_map(|key| self.tree.find(key))
    }

    /// What the heights within a chunk are likely to stay within.
    pub(super) fn heights_over(&self, key: Key) -> Heights {
        let Some(slot) = self.covering(key) else { return Heights { low: 0.0, high: 0.0 } };
        let Outline { bounds, edge, .. } = &self.tree[slot].outline;
        Heights { low: bounds.heights.low - edge / 2.0, high: bounds.heights.high + edge / 2.0 }
    }

    /// Adds each slot's children, or `Slot::MAX` for none.
    pub fn list_children(&self, table: &mut Vec<[Slot; 4]>) {
        table.extend(self.tree.chunks.iter().map(|chunk| match chunk.role {
            Role::Branch(children) => children,
            _ => [Slot::MAX; 4],
        }));
    }

    /// Moves a point of the finest ground up or down to the drawn one. It lies at `place`, somewhere under
    /// the chunk in `slot`, and `distance` from the nearest eye.
    pub(super) fn seat(&self, mut slot: Slot, place: [u32; 2], point: DVec3, distance: f64) -> DVec3 {
        while let Role::Branch(children) = self.tree[slot].role {
            let [x, y] = place.map(|axis| axis >> (LEVELS - 1 - self.tree[slot].outline.key.depth()) & 1);
            slot = children[(x + 2 * y) as usize];
        }
        let (own, parent) = (&self.tree[slot].outline, &self.tree[self.tree[slot].parent].outline);
        let split = if own.key.depth() == 0 { 0.0 } else { parent.edge * self.morph.reach };
        // As `celestial_morph` in planet.gdshaderinc.
        let morph = if split > 0.0 { ((distance / split - 0.68) / 0.24).clamp(0.0, 1.0) } else { 0.0 };
        let length = point.length();
        let mut radius =
            if own.key.depth() == self.layout.lattice.finest { length } else { self.radius_in(own, place, point) };
        if morph > 0.0 {
            radius += (self.radius_in(parent, place, point) - radius) * morph;
        }
        point * ((radius - self.morph.sink) / length)
    }

    fn radius_in(&self, outline: &Outline, place: [u32; 2], point: DVec3) -> f64 {
        let res = self.layout.lattice.chunk_res;
        let at = within(place, outline.key.depth()) * res as f64;
        let cell = at.as_usizevec2().min(USizeVec2::splat(res - 1));
        let inside = at - cell.as_dvec2();
        let (corners, weights) = triangle_at(inside);
        let height = |[x, y]: [usize; 2]| f64::from(outline.heights[(cell.y + y) * (res + 1) + cell.x + x]);
        if outline.edge > EXACT_EDGE_FRACTION * self.layout.lattice.radius {
            let [first, second, third] = corners.map(|corner| {
                let direction = outline.key.direction((cell + USizeVec2::from(corner)).as_i64vec2(), res);
                direction * (self.layout.lattice.radius + height(corner))
            });
            let normal = (second - first).cross(third - first);
            return point.length() * normal.dot(first) / normal.dot(point);
        }
        // A triangle is a chord, and dips below the heights between its corners.
        let dip = inside.dot(1.0 - inside) * outline.edge * outline.edge / (4.0 * self.layout.lattice.radius);
        self.layout.lattice.radius - dip + (0..3).map(|corner| height(corners[corner]) * weights[corner]).sum::<f64>()
    }
}
