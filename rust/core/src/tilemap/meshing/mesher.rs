//! Lays rectangles of art in space, a texel to a pixel.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec4};

use crate::mesh::{Normal, Paint, Surface};
use crate::tilemap::Area;
use crate::tilemap::area::{EAST, NORTH, SOUTH, WEST};
use crate::tilemap::map::{Piece, Role};

/// The pixels by which texture coordinates are pulled in, so that an edge never samples the next tile.
const SLIVER: f32 = 1.0 / 64.0;
pub(super) const UP: usize = 4;
pub(super) const DOWN: usize = 5;

/// How a surface is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Pass {
    Solid,
    /// Solid, with holes where the art is clear.
    Cutout,
    /// Lies on a solid face.
    Decal,
    Water,
    Grass,
    Card,
}

impl Pass {
    /// Whether bodies meet it.
    pub fn is_ground(self) -> bool {
        matches!(self, Pass::Solid | Pass::Cutout | Pass::Water)
    }
}

/// What a surface's material must be.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Coat {
    pub pass: Pass,
    pub skin: u32,
}

/// A direction to face, with the ways that art runs across and down as seen from there.
#[derive(Clone, Copy)]
pub(super) struct Facing {
    pub across: Vec3,
    pub down: Vec3,
    pub out: Vec3,
    normal: Normal,
    shade: f32,
    is_reversed: bool,
}

impl Facing {
    pub(super) fn new(across: Vec3, down: Vec3, shading: f32) -> Facing {
        let out = down.cross(across);
        // The south face shows the art as it was drawn, so it is the lightest after the top.
        let darkness = |ahead: Vec3, behind: Vec3| Vec3::select(out.cmpge(Vec3::ZERO), ahead, behind);
        let darkness = darkness(Vec3::new(0.4, 0.0, 0.15), Vec3::new(0.3, 0.8, 0.5)).dot(out * out);
        Facing { across, down, out, normal: Normal::new(out), shade: 1.0 - shading * darkness, is_reversed: false }
    }

    /// The same way out, with the art running from right to left.
    pub(super) fn reversed(self) -> Facing {
        Facing { across: -self.across, is_reversed: true, ..self }
    }
}

/// A rectangle of a piece's art, and where it goes.
#[derive(Clone, Copy)]
pub(super) struct Patch<'a> {
    pub piece: &'a Piece,
    pub pass: Pass,
    pub art: Area,
    /// Where the art's top left corner goes.
    pub at: Vec3,
    pub facing: &'a Facing,
    /// At the top left corner, and on clockwise.
    pub light: [f32; 4],
}

pub(super) struct Mesher {
    pub surfaces: Vec<(Coat, Surface)>,
    /// For each side, then for [`UP`] and [`DOWN`].
    pub facings: [Facing; 6],
    pub shading: f32,
    /// Quads that the first solid surface has room for.
    room: usize,
    /// Scratch space for cutting.
    polygons: [Vec<(Vec3, Vec3)>; 2],
}

impl Mesher {
    pub(super) fn new(shading: f32, room: usize) -> Mesher {
        let mut axes = [(Vec3::X, Vec3::NEG_Y); 6];
        [axes[NORTH].0, axes[EAST].0, axes[SOUTH].0, axes[WEST].0] = [Vec3::NEG_X, Vec3::NEG_Z, Vec3::X, Vec3::Z];
        [axes[UP].1, axes[DOWN].1] = [Vec3::Z, Vec3::NEG_Z];
        Mesher {
            surfaces: Vec::new(),
            facings: axes.map(|(across, down)| Facing::new(across, down, shading)),
            shading,
            room,
            polygons: Default::default(),
        }
    }

    #[inline]
    fn surface(&mut self, coat: Coat) -> &mut Surface {
        let index = self.surfaces.iter().position(|(known, _)| *known == coat).unwrap_or_else(|| self.open(coat));
        &mut self.surfaces[index].1
    }

    #[cold]
    fn open(&mut self, coat: Coat) -> usize {
        let room = if coat.pass == Pass::Solid { std::mem::replace(&mut self.room, 32) } else { 32 };
        let (positions, indices) = (Vec::with_capacity(4 * room), Vec::with_capacity(6 * room));
        let (normals, paints) = (Vec::with_capacity(4 * room), Vec::with_capacity(4 * room));
        self.surfaces.push((coat, Surface { positions, normals, paints, indices }));
        self.surfaces.len() - 1
    }

    /// Lays as much of the patch as its tile covers.
    #[inline]
    pub(super) fn lay(&mut self, patch: Patch) {
        let patch = patch.covered();
        if !patch.art.is_empty() {
            self.spread(patch, patch.art.size().as_vec2());
        }
    }

    /// Lays whole cells face up and fully lit, as most ground is. Each comes with its north-west corner.
    pub(super) fn lay_tiles(&mut self, tiles: &[(&Piece, Vec3)], cell: Area) {
        let (facing, size) = (self.facings[UP], cell.max.as_vec2());
        let coat = |piece: &Piece| Coat {
            pass: if piece.role == Role::Water { Pass::Water } else { Pass::Solid },
            skin: piece.skin,
        };
        for run in tiles.chunk_by(|a, b| coat(a.0) == coat(b.0)) {
            let Coat { pass, .. } = coat(run[0].0);
            let quad = |&(piece, at): &(&Piece, Vec3)| {
                Quad::new(&Patch { piece, pass, art: cell, at, facing: &facing, light: [1.0; 4] }, size)
            };
            let surface = self.surface(coat(run[0].0));
            let (first, indices) = (surface.positions.len(), surface.indices.len());
            surface.positions.resize(first + 4 * run.len(), Vec3::ZERO);
            surface.normals.resize(first + 4 * run.len(), facing.normal);
            surface.paints.resize(first + 4 * run.len(), Paint::zeroed());
            surface.indices.resize(indices + 6 * run.len(), 0);
            let vertices =
                surface.positions[first..].as_chunks_mut().0.iter_mut().zip(surface.paints[first..].as_chunks_mut().0);
            for (tile, (corners, paints)) in run.iter().zip(vertices) {
                let quad = quad(tile);
                (*corners, *paints) = (quad.corners, quad.paints([tile.0.tint; 4]));
            }
            for (indices, first) in
                surface.indices[indices..].as_chunks_mut().0.iter_mut().zip((first as u32..).step_by(4))
            {
                *indices = [first, first + 1, first + 2, first, first + 2, first + 3];
            }
        }
    }

    /// Fits the art to `size`. It is for a texel or two that colour the side of a voxel.
    #[inline]
    pub(super) fn spread(&mut self, patch: Patch, size: Vec2) {
        let (quad, light) = (Quad::new(&patch, size), patch.light);
        let paints = match light == [light[0]; 4] {
            true => quad.paints([color(&patch, light[0]); 4]),
            false => quad.paints(light.map(|light| color(&patch, light))),
        };
        // Occlusion is symmetric only if the diagonal avoids the odd corner out.
        let order = match (light[0] - light[2]).abs() > (light[1] - light[3]).abs() {
            _ if patch.facing.is_reversed => [0, 2, 1, 0, 3, 2],
            true => [1, 2, 3, 1, 3, 0],
            false => [0, 1, 2, 0, 2, 3],
        };
        self.push(Coat { pass: patch.pass, skin: patch.piece.skin }, quad.corners, patch.facing.normal, paints, order);
    }

    #[inline]
    fn push(&mut self, coat: Coat, corners: [Vec3; 4], normal: Normal, paints: [Paint; 4], order: [u32; 6]) {
        let surface = self.surface(coat);
        let first = surface.positions.len() as u32;
        surface.positions.extend_from_slice(&corners);
        surface.normals.extend_from_slice(&[normal; 4]);
        surface.paints.extend_from_slice(&paints);
        surface.indices.extend_from_slice(&order.map(|corner| first + corner));
    }

    /// Lays the part of the patch that is on the positive side of every plane.
    pub(super) fn lay_within(&mut self, patch: Patch, planes: &[Vec4]) {
        let patch = patch.covered();
        let quad = Quad::new(&patch, patch.art.size().as_vec2());
        let depth = |plane: Vec4, point: Vec3| plane.truncate().dot(point) + plane.w;
        let [xs, ys, zs] = [0, 1, 2].map(|axis| Vec4::from(quad.corners.map(|corner| corner[axis])));
        let mut cutting = 0_u32;
        for (index, plane) in planes.iter().enumerate() {
            let depths = xs * plane.x + ys * plane.y + zs * plane.z + plane.w;
            if depths.cmple(Vec4::splat(1e-3)).all() {
                return;
            }
            cutting |= u32::from(depths.cmplt(Vec4::splat(-1e-3)).any()) << index;
        }
        if cutting == 0 || patch.art.is_empty() {
            return self.lay(patch);
        }
        // Each corner is a position, and then its texture coordinates and light.
        let [mut polygon, mut kept] = std::mem::take(&mut self.polygons);
        polygon.clear();
        polygon.extend((0..4).map(|i| (quad.corners[i], quad.uvs[i].extend(patch.light[i]))));
        for (_, &plane) in planes.iter().enumerate().filter(|(index, _)| cutting >> index & 1 == 1) {
            kept.clear();
            for (index, &from) in polygon.iter().enumerate() {
                let to = polygon[(index + 1) % polygon.len()];
                let (before, after) = (depth(plane, from.0), depth(plane, to.0));
                kept.extend((before >= -1e-3).then_some(from));
                if before.min(after) < -1e-3 && before.max(after) > 1e-3 {
                    let share = before / (before - after);
                    kept.push((from.0.lerp(to.0, share), from.1.lerp(to.1, share)));
                }
            }
            std::mem::swap(&mut polygon, &mut kept);
        }
        if polygon.len() >= 3 {
            let surface = self.surface(Coat { pass: patch.pass, skin: patch.piece.skin });
            let first = surface.positions.len() as u32;
            for &(position, paint) in &polygon {
                surface.positions.push(position);
                surface.normals.push(patch.facing.normal);
                surface.paints.push(Paint { color: color(&patch, paint.z), uv: paint.truncate() });
            }
            surface.indices.extend((2..polygon.len() as u32).flat_map(|last| [first, first + last - 1, first + last]));
        }
        self.polygons = [polygon, kept];
    }
}

impl Patch<'_> {
    #[inline]
    fn covered(self) -> Self {
        let art = self.art.intersection(self.piece.cover);
        if art.min == self.art.min {
            return Patch { art, ..self };
        }
        let skipped = (art.min - self.art.min).as_vec2();
        Patch { art, at: self.at + self.facing.across * skipped.x + self.facing.down * skipped.y, ..self }
    }
}

#[inline]
fn color(patch: &Patch, light: f32) -> [u8; 4] {
    let ([red, green, blue, alpha], scale) = (patch.piece.tint, (light * patch.facing.shade * 256.0) as u32);
    let dim = |channel: u8| ((u32::from(channel) * scale) >> 8) as u8;
    [dim(red), dim(green), dim(blue), alpha]
}

struct Quad {
    corners: [Vec3; 4],
    uvs: [Vec2; 4],
}

impl Quad {
    #[inline]
    fn new(&Patch { piece, art, at, facing, .. }: &Patch, size: Vec2) -> Quad {
        let (across, down) = (facing.across * size.x, facing.down * size.y);
        let (uv, span) =
            (piece.to_uv.transform_point2(art.min.as_vec2() + SLIVER), art.size().as_vec2() - 2.0 * SLIVER);
        let (right, lower) = (piece.to_uv.matrix2.x_axis * span.x, piece.to_uv.matrix2.y_axis * span.y);
        Quad {
            corners: [at, at + across, at + across + down, at + down],
            uvs: [uv, uv + right, uv + right + lower, uv + lower],
        }
    }

    #[inline]
    fn paints(&self, colors: [[u8; 4]; 4]) -> [Paint; 4] {
        std::array::from_fn(|corner| Paint { color: colors[corner], uv: self.uvs[corner] })
    }
}
