//! What stands where, worked out on demand by the code that builds the meshes.

use glam::{DAffine3, DVec3, IVec2, Vec3, Vec3Swizzles};

use super::analysis::LARGEST;
use super::map::Role;
use super::map::Shape;
use super::map::{SPAN, area_of};
use super::meshing::{Builder, Coat, Model};
use super::{Area, Diorama};
use crate::math::{Catch, Region, Triangle};
use crate::mesh::{Placement, Surface};

impl Diorama {
    /// The shape of the tallest thing that is drawn on a cell, and the height of its top. `None` off the map.
    pub fn top_at(&self, cell: IVec2) -> Option<(Shape, f32)> {
        let stack = Some(self.map.stack(cell)).filter(|stack| stack.is_on_map)?;
        let mut builder = Builder::new(self, 0);
        if builder.survey.block(cell).is_some() {
            let run = builder.survey.run_over(cell)?;
            return Some((Shape::Volume, builder.survey.structure(run).ridge_height));
        }
        let ground = match stack.leveller.as_ref().map(|piece| piece.role) {
            Some(Role::Water) => Shape::Water,
            Some(_) => Shape::Ledge,
            None => Shape::Flat,
        };
        let (mut top, mut parts) = ((ground, builder.level(cell) as f32), Vec::new());
        builder.survey.parts(cell, &mut parts);
        for part in parts {
            let thing = builder.survey.thing(part);
            let shape = if matches!(thing.shape, Shape::Furniture | Shape::Card) { Shape::Prop } else { thing.shape };
            top = builder.top_of(&thing).filter(|&height| height > top.1).map_or(top, |height| (shape, height));
        }
        Some(top)
    }

    /// The box that holds all that stands on `cells`.
    pub fn reach_of(&self, cells: Area) -> Region {
        let size = self.map.cell_size.as_dvec2();
        let given = self.map.stacks.iter().flat_map(|stack| &stack.pieces).filter_map(|piece| piece.marks.height).max();
        let tallest = f64::from(given.unwrap_or(0)) + f64::from(SPAN) * size.y;
        let [low, high] = [cells.grown(1).min, cells.grown(1).max].map(|corner| corner.as_dvec2() * size);
        Region { low: DVec3::new(low.x, -size.y, low.y), high: DVec3::new(high.x, tallest, high.y) }
    }

    /// The cells that anything reaches over. `None` if there is nothing.
    pub(super) fn extent(&self) -> Option<Area> {
        self.map.chunks().map(area_of).reduce(Area::union).map(|cells| cells.grown(LARGEST))
    }

    /// The cells under a box of pixels, as far as a map can reach.
    pub(super) fn cells_under(&self, region: &Region) -> Option<Area> {
        let [min, last] =
            [region.low, region.high].map(|corner| (corner.xz() / self.map.cell_size.as_dvec2()).floor().as_ivec2());
        Some(Area { min, max: last.saturating_add(IVec2::ONE) }.intersection(Area::ALL))
            .filter(|cells| !cells.is_empty())
    }

    /// Hands over the solid triangles that touch `region`. The region and the triangles are in the frame that
    /// `pose` takes the map into. Returns false on finding that there are too many.
    pub fn visit_faces(&self, pose: &DAffine3, region: &Region, visit: impl FnMut(Triangle)) -> bool {
        // A box far larger than the map would drown the triangles in rounding.
        let region =
            self.extent().map_or(Region::NOWHERE, |cells| region.within(&self.reach_of(cells).transformed(pose)));
        let cells = (!region.is_empty()).then(|| self.cells_under(&region.transformed(&pose.inverse()))).flatten();
        let Some(cells) = cells.map(|cells| cells.grown(LARGEST)) else { return true };
        let mut keys: Vec<_> = self.map.chunks().filter(|&key| area_of(key).overlaps(cells)).collect();
        keys.sort_unstable_by_key(|key| (key.y, key.x));

        let mut catch = Catch::new(&region, visit);
        for chunk in keys.into_iter().map(|key| self.build(area_of(key).intersection(cells))) {
            ground_triangles(&chunk.surfaces, *pose).for_each(|triangle| catch.offer(triangle));
            for (model, copies) in &chunk.stamps {
                for pose in copies.iter().map(|copy| *pose * pose_of(copy)) {
                    if box_of(model).transformed(&pose).touches(&region) {
                        ground_triangles(&model.surfaces, pose).for_each(|triangle| catch.offer(triangle));
                    }
                }
            }
            if catch.is_over() {
                return false;
            }
        }
        true
    }
}

pub(super) fn box_of(model: &Model) -> Region {
    Region { low: model.bounds[0].as_dvec3(), high: model.bounds[1].as_dvec3() }
}

pub(super) fn pose_of(placement: &Placement) -> DAffine3 {
    let column = |index: usize| Vec3::from(placement.map(|row| row[index])).as_dvec3();
    DAffine3::from_cols(column(0), column(1), column(2), column(3))
}

/// The triangles that bodies meet, moved by `pose`, and still clockwise if that mirrors them.
pub(super) fn ground_triangles(surfaces: &[(Coat, Surface)], pose: DAffine3) -> impl Iterator<Item = Triangle> {
    let is_mirrored = pose.matrix3.determinant() < 0.0;
    let triangles =
        surfaces.iter().filter(|(coat, _)| coat.pass.is_ground()).flat_map(|(_, surface)| surface.triangles());
    triangles.map(move |[a, b, c]| {
        (if is_mirrored { [a, c, b] } else { [a, b, c] }).map(|at| pose.transform_point3(at.as_dvec3()))
    })
}
