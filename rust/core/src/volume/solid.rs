//! A volume's ground as bodies meet it. A piece is a patch of the finest cells.
//!
//! Inside means inside the triangles. The field's own sign differs from that by up to a cell, and
//! would have the guard throw a body out of ground that it is resting on.

use glam::DVec3;

use super::{Design, Extractor, PATCH_CELLS, Region};
use crate::Error;
use crate::collision::{Clearance, Hit, PieceKey, Solid, Triangle};
use crate::math::{crossing, nearest_point, normal_of};

/// Cells within which triangles are searched, to tell a point's side, and for its way out.
const NEAR: f64 = 1.5;
const FAR: f64 = 6.0;

pub struct SolidVolume {
    pub design: Design,
    /// Hears of a field's failure. There is no ground where it fails.
    pub on_failure: Box<dyn Fn(&Error) + Send + Sync>,
}

fn cube(centre: DVec3, half_side: f64) -> Region {
    Region::about(centre, DVec3::splat(half_side))
}

/// The nearest triangle, and its nearest point, if that is within `reach`.
fn nearest(triangles: &[Triangle], point: DVec3, reach: f64) -> Option<(Triangle, DVec3)> {
    let points = triangles.iter().map(|&triangle| (triangle, nearest_point(triangle, point)));
    let within = points.filter(|(triangle, at)| at.distance(point) <= reach && normal_of(*triangle).is_normalized());
    within.min_by(|a, b| a.1.distance_squared(point).total_cmp(&b.1.distance_squared(point)))
}

impl SolidVolume {
    /// Holds every cell of a patch that has a triangle in a sphere.
    pub fn patches_around(design: &Design, centre: DVec3, radius: f64) -> Region {
        cube(centre, radius + (PATCH_CELLS as f64 + design.extractor.overhang()) * design.cell_size)
    }

    fn reported<T>(&self, result: Result<T, Error>) -> Option<T> {
        result.inspect_err(|failure| (self.on_failure)(failure)).ok()
    }

    /// The sign of the nearest sample, which is the mesh's side wherever no triangle is near.
    fn is_sample_solid(&self, point: DVec3) -> Result<bool, Error> {
        let (shift, size) = (if self.design.extractor == Extractor::Blocks { 0.5 } else { 0.0 }, self.design.cell_size);
        Ok(self.design.distance_at(((point / size - shift).round() + shift) * size)? < 0.0)
    }

    fn try_clearance(&self, point: DVec3) -> Result<Clearance, Error> {
        let (design, reach) = (&self.design, NEAR * self.design.cell_size);
        let overhang = design.extractor.overhang() * design.cell_size;
        let tries = (0..12).map(|step| reach * f64::from(1 << step));
        if let Some(distance) = tries.take_while(|&half| !design.may_have_surface(&cube(point, half + overhang))).last()
        {
            return Ok(Clearance { distance, is_inside: design.distance_at(point)? < 0.0 });
        }
        let triangles = design.triangles_near(&cube(point, reach))?;
        let Some(([a, b, c], at)) = nearest(&triangles, point, reach) else {
            return Ok(Clearance { distance: reach, is_inside: self.is_sample_solid(point)? });
        };
        // The nearest point may be on an edge, which has no one side. A ray into the face meets one first.
        let step = (at.lerp((a + b + c) / 3.0, 0.125) - point) * 1.01;
        let first = |turn: fn(Triangle) -> Triangle| {
            triangles.iter().filter_map(|&triangle| crossing(point, step, turn(triangle))).fold(f64::INFINITY, f64::min)
        };
        let is_inside = first(|[a, b, c]| [a, c, b]) < first(|triangle| triangle);
        Ok(Clearance { distance: at.distance(point), is_inside })
    }

    fn try_way_out(&self, point: DVec3) -> Result<Option<Hit>, Error> {
        let size = self.design.cell_size;
        for reach in [NEAR * size, FAR * size] {
            if let Some((triangle, position)) = nearest(&self.design.triangles_near(&cube(point, reach))?, point, reach)
            {
                let normal = (position - point).try_normalize().unwrap_or(normal_of(triangle));
                return Ok(Some(Hit { position, normal }));
            }
        }
        let headings = [DVec3::Y, DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z, DVec3::NEG_Y];
        let ends = |step: u32| headings.map(|heading| point + heading * FAR * size * f64::from(1 << step));
        let (ends, mut distances): (Vec<DVec3>, _) = ((1..8).flat_map(ends).collect(), [0.0; 6 * 7]);
        self.design.field.distances(&ends, &mut distances)?;
        let air = ends.into_iter().zip(distances).filter(|&(_, distance)| distance > 0.0);
        air.take(3).find_map(|(end, _)| self.design.raycast(end, point).transpose()).transpose()
    }
}

impl Solid for SolidVolume {
    fn piece_size(&self) -> f64 {
        PATCH_CELLS as f64 * self.design.cell_size
    }

    fn clearance(&self, point: DVec3) -> Clearance {
        self.reported(self.try_clearance(point)).unwrap_or(Clearance { distance: 0.0, is_inside: false })
    }

    fn pieces_near(&self, centre: DVec3, radius: f64, keys: &mut Vec<PieceKey>) {
        let (design, reach) = (&self.design, radius + 2.0 * self.design.extractor.overhang() * self.design.cell_size);
        let is_wanted = |region: Region| region.distance_to(centre) <= reach && design.may_have_surface(&region);
        let patches = design.patches_touching(&cube(centre, radius));
        keys.extend(patches.filter(|&patch| is_wanted(design.patch_region(patch))).map(|patch| patch.to_array()));
    }

    fn pieces(&self, keys: &[PieceKey]) -> Vec<Vec<Triangle>> {
        keys.iter().map(|&key| self.reported(self.design.patch(key.into())).unwrap_or_default()).collect()
    }

    fn way_out(&self, point: DVec3) -> Option<Hit> {
        self.reported(self.try_way_out(point)).flatten()
    }
}
