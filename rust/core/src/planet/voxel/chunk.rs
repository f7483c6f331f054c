//! What digging makes of one chunk of the picture.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};

use super::Excavation;
use super::caves::Caves;
use super::piece::Piece;
use super::site::Site;
use crate::Error;
use crate::planet::geometry::{Bounds, Heights, Key, Lattice};
use crate::planet::tile::Slot;

/// A vertex's COLOR and three custom channels.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Attributes {
    pub tint: [u8; 4],
    /// The position in whole metres, exact in 32 bits; and the height above the radius.
    pub whole: [f32; 4],
    /// The rest of the position, and the material.
    pub rest: [f32; 4],
    pub normal: Vec3,
}

/// A dug chunk's mesh, as `planet.gdshaderinc` reads it.
#[derive(Default, PartialEq)]
pub struct DugMesh {
    /// The place in the chunk's cells; and 1, plus 1 off the sheet, plus twice the seam.
    places: Vec<Vec3>,
    pub attributes: Vec<Attributes>,
    pub indices: Vec<u32>,
}

impl DugMesh {
    /// With 32 times the slot added to the third part of each.
    pub fn places_in(&self, slot: Slot) -> Vec<Vec3> {
        self.places.iter().map(|place| place + Vec3::Z * (32 * slot) as f32).collect()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.places) + size_of_val(&*self.attributes) + size_of_val(&*self.indices)
    }

    pub fn index_bytes(&self) -> Vec<u8> {
        crate::mesh::index_bytes(&self.indices, self.places.len())
    }

    fn add(&mut self, piece: &Piece, corner: Vec2, radius: f64) {
        let first = self.places.len() as u32;
        self.indices.extend(piece.indices.iter().map(|&index| first + u32::from(index)));
        for vertex in &piece.vertices {
            let whole = vertex.position.round().as_vec3();
            self.places
                .push((corner + vertex.place).extend((1 + u8::from(!vertex.is_on_sheet) + 2 * vertex.seam).into()));
            self.attributes.push(Attributes {
                tint: vertex.tint,
                whole: whole.extend((vertex.position.length() - radius) as f32).into(),
                rest: (vertex.position - whole.as_dvec3()).as_vec3().extend(vertex.material as f32).into(),
                normal: vertex.normal,
            });
        }
    }
}

/// A dug chunk that a view or a light needs.
#[derive(Clone)]
pub struct Shown {
    pub slot: Slot,
    pub mesh: Arc<DugMesh>,
    pub is_seen: bool,
    pub casts: bool,
}

#[derive(Clone)]
pub(crate) struct Dug {
    /// `None` where the heightfield is right as it is.
    pub mesh: Option<Arc<DugMesh>>,
    /// Where ground other than the heightfield may be, at this level or a finer.
    heights: Heights,
    /// Whether any of the heightfield may be left.
    pub has_sheet: bool,
}

impl Dug {
    pub(crate) const UNTOUCHED: Dug = Dug { mesh: None, heights: Heights::EMPTY, has_sheet: true };

    /// From those of the chunk's tile. They draw the cut down into a mine that is too narrow for this level to show.
    pub(crate) fn bounds(&self, key: Key, natural: Bounds, lattice: &Lattice) -> Bounds {
        let heights = if self.has_sheet { self.heights.union(natural.heights) } else { self.heights };
        if self.heights == Heights::EMPTY {
            return natural;
        }
        let (axis, corner) = Site::of_chunk(key, lattice).middle_and_corner(lattice);
        let (low, high) = ((lattice.radius + heights.low) * corner.dot(axis), lattice.radius + heights.high);
        let (centre, radius): (DVec3, f64) = (axis * low.midpoint(high), high * corner.cross(axis).length());
        Bounds { centre, axis, half_length: (high - low) / 2.0, radius, heights }
    }
}

impl Excavation {
    /// `old` is kept if it is still right, so that it need not be uploaded again.
    pub(in crate::planet) fn dig_chunk(
        &self,
        key: Key,
        caves: &Caves,
        old: Option<Arc<DugMesh>>,
    ) -> Result<Dug, Error> {
        let lattice = &self.ground().lattice;
        let whole = Site::of_chunk(key, lattice);
        if !self.is_worked(&whole.sector(lattice), caves) {
            return Ok(Dug::UNTOUCHED);
        }
        let (mut pieces, mut radii, mut has_sheet, mut is_plain) = (Vec::new(), Heights::EMPTY, false, true);
        for site in whole.parts(Site::usual_size(lattice)) {
            let column = self.column(site)?;
            let (slabs, worked) = (self.slabs(&column, i64::MIN..=i64::MAX, caves), self.worked_radii(&column, caves));
            let is_heaped = self.log().revision_of(&column.sector, true).len > 0;
            (has_sheet, is_plain) = (has_sheet || slabs.contains(&0), is_plain && slabs.contains(&0));
            for slab in slabs {
                let (piece, sector) = (self.piece(&column, slab, caves)?, column.sector_of(&(slab..=slab)));
                if let Some((near, far)) = worked.filter(|&(near, far)| near <= sector.far && far >= sector.near) {
                    let far = if is_heaped { far } else { far.min(column.all_radii.high) };
                    radii = radii.with(near.max(sector.near)).with(far.min(sector.far).max(sector.near));
                }
                // Slab 0 with nothing in it has lost the heightfield too.
                is_plain &= piece.is_plain() && (slab != 0 || !piece.vertices.is_empty());
                pieces.push((piece, (site.first - whole.first).as_vec2()));
            }
        }
        let mut heights = Heights { low: radii.low - lattice.radius, high: radii.high - lattice.radius };
        if is_plain {
            return Ok(Dug { mesh: None, heights, has_sheet });
        }
        let mut mesh = DugMesh::default();
        pieces.iter().for_each(|(piece, corner)| mesh.add(piece, *corner, lattice.radius));
        heights = mesh.attributes.iter().fold(heights, |heights, vertex| heights.with(vertex.whole[3].into()));
        Ok(Dug { mesh: Some(old.filter(|old| **old == mesh).unwrap_or_else(|| Arc::new(mesh))), heights, has_sheet })
    }
}
