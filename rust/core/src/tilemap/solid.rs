//! A diorama as bodies meet it. A piece is a square of ground with its buildings, or what stands in one cell.

use glam::{DAffine3, DVec3, IVec2, Vec3Swizzles};

use super::analysis::DOORWAY;
use super::analysis::LARGEST;
use super::meshing::Builder;
use super::queries::{box_of, ground_triangles, pose_of};
use super::{Area, Diorama};
use crate::collision::{Clearance, Hit, PieceKey, Solid, Triangle};
use crate::math::Region;

/// Cells along a square of ground.
const SQUARE: i32 = 4;
/// The first number of a key.
const GROUND: i64 = 0;
const STANDING: i64 = 1;

pub struct SolidDiorama {
    diorama: Diorama,
    /// From the map's pixels to the terrain's frame, and back.
    pose: DAffine3,
    to_map: DAffine3,
    extent: Option<Region>,
}

impl SolidDiorama {
    pub fn new(diorama: Diorama, pose: DAffine3) -> SolidDiorama {
        let extent = diorama.extent().map(|cells| diorama.reach_of(cells).transformed(&pose));
        SolidDiorama { diorama, pose, to_map: pose.inverse(), extent }
    }

    /// The height in pixels that a point is lifted to, if it is in a building or just under the ground.
    fn surface_over(&self, point: DVec3) -> Option<f64> {
        let (at, size) = (self.to_map.transform_point3(point), self.diorama.map.cell_size.as_dvec2());
        let cell_under = |shift: IVec2| ((at.xz() - shift.as_dvec2()) / size).floor().as_ivec2();
        let (cell, mut builder) = (cell_under(IVec2::ZERO), Builder::new(&self.diorama, 0));
        let pieces = &self.diorama.map.stack(cell).pieces;
        // Further down may be another map, such as a cellar.
        if pieces.is_empty() || at.y < -2.0 * size.y || pieces.iter().any(|piece| cell_under(piece.shift) != cell) {
            return None;
        }
        let (ceiling, top) = match builder.survey.block(cell).and_then(|_| builder.survey.run_over(cell)) {
            Some(run) => (builder.survey.structure(run).eave_height, builder.survey.structure(run).ridge_height),
            None => (builder.level(cell) as f32, builder.level(cell) as f32),
        };
        (at.y < f64::from(ceiling)).then_some(top.into())
    }
}

impl Solid for SolidDiorama {
    fn piece_size(&self) -> f64 {
        f64::from(SQUARE * self.diorama.map.cell_size.x) * self.pose.matrix3.x_axis.length()
    }

    fn clearance(&self, point: DVec3) -> Clearance {
        let distance = self.extent.map_or(1e9, |extent| extent.distance_to(point));
        Clearance { distance, is_inside: distance == 0.0 && self.surface_over(point).is_some() }
    }

    fn pieces_near(&self, centre: DVec3, radius: f64, keys: &mut Vec<PieceKey>) {
        let Some(cells) =
            self.diorama.cells_under(&Region::about(centre, DVec3::splat(radius)).transformed(&self.to_map))
        else {
            return;
        };
        // A piece may be drawn half a cell off, and a roof reaches south over a doorway.
        let squares = Area { min: cells.min - IVec2::new(1, 1 + DOORWAY), max: cells.max + 1 };
        let key = |kind, at: IVec2| [kind, at.x.into(), at.y.into()];
        keys.extend(squares.coarsened(IVec2::splat(SQUARE)).cells().map(|square| key(GROUND, square)));

        // A thing is as wide as it is drawn, and at most as deep as it is wide.
        let (mut builder, mut parts) = (Builder::new(&self.diorama, 0), Vec::new());
        let margin = IVec2::new(1, LARGEST / 2 + 1);
        (Area { min: cells.min - margin, max: cells.max + margin })
            .cells()
            .for_each(|at| builder.survey.parts(at, &mut parts));
        for part in parts {
            let thing = builder.survey.thing(part);
            builder.visit_stamps(&thing, |_, model, placement| {
                let bounds = box_of(&model).transformed(&(self.pose * pose_of(&placement)));
                keys.extend((bounds.distance_to(centre) <= radius).then(|| key(STANDING, thing.foot().cell)));
            });
        }
    }

    fn pieces(&self, keys: &[PieceKey]) -> Vec<Vec<Triangle>> {
        let piece = |&[kind, x, y]: &PieceKey| {
            let (at, mut builder) = (IVec2::new(x as i32, y as i32), Builder::new(&self.diorama, 32));
            match kind {
                GROUND => builder
                    .lay_ground(Area::new(at * SQUARE, IVec2::splat(SQUARE)))
                    .into_iter()
                    .for_each(|cell| builder.raise(cell)),
                _ => builder.furnish(at, &mut Vec::new()),
            }
            let chunk = builder.finish();
            let mut triangles: Vec<_> = ground_triangles(&chunk.surfaces, self.pose).collect();
            for (model, copies) in &chunk.stamps {
                triangles.extend(
                    copies.iter().flat_map(|copy| ground_triangles(&model.surfaces, self.pose * pose_of(copy))),
                );
            }
            triangles
        };
        keys.iter().map(piece).collect()
    }

    fn way_out(&self, point: DVec3) -> Option<Hit> {
        let top = self.to_map.transform_point3(point).with_y(self.surface_over(point)?);
        Some(Hit { position: self.pose.transform_point3(top), normal: self.pose.matrix3.y_axis.normalize() })
    }

    fn beneath(&self, point: DVec3) -> DVec3 {
        self.pose.transform_point3(self.to_map.transform_point3(point).with_y(0.0))
    }
}
