//! A planet's ground as bodies meet it. A piece is a square of the finest level's cells.

use std::f64::consts::{FRAC_PI_4, PI};
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2};

use crate::Error;
use crate::collision::{Clearance, Hit, MOST_PIECES_OUT, PieceKey, Solid, Triangle};
use crate::math::normal_of;
use crate::planet::geometry::{Cap, Face, grid_place, possible_heights};
use crate::planet::heightfield::Ground;
use crate::planet::source::{Sphere, Workplace};

/// Cells along a piece.
const CELLS: i64 = 8;

pub struct SolidGround {
    pub ground: Arc<Ground>,
    /// Hears of a builder's failure. The bare sphere stands in for its ground.
    pub on_failure: Box<dyn Fn(&Error) + Send + Sync>,
}

impl SolidGround {
    fn or_sphere<T>(&self, ask: impl Fn(&Ground) -> Result<T, Error>) -> T {
        ask(&self.ground).unwrap_or_else(|failure| {
            (self.on_failure)(&failure);
            ask(&Ground::new(self.ground.lattice, Arc::new(Sphere))).expect("a sphere cannot fail")
        })
    }

    /// Cells along a piece, and pieces along a face.
    pub(in crate::planet) fn division(&self) -> (i64, i64) {
        let cells = self.ground.cells();
        (CELLS.min(cells), cells / CELLS.min(cells))
    }
}

impl Solid for SolidGround {
    fn piece_size(&self) -> f64 {
        self.ground.lattice.radius * 2.0 * FRAC_PI_4 / self.division().1 as f64
    }

    fn clearance(&self, point: DVec3) -> Clearance {
        let (radius, distance) = (self.ground.lattice.radius, point.length());
        let beyond = distance - radius - possible_heights(radius).end();
        if beyond > radius {
            return Clearance { distance: beyond, is_inside: false };
        }
        let altitude = distance - self.or_sphere(|ground| ground.radius_at(point.normalize_or(DVec3::Y)));
        // A sphere around the point spans more ground the deeper it is, and all of it once it holds the centre.
        let is_clear = |&around: &f64| {
            let angle = if around < distance { 1.6 * around / distance } else { PI };
            let cap = Cap { axis: point.normalize_or(DVec3::Y), angle };
            let (above, below) =
                self.ground.leeway(cap.angle * radius, self.ground.stamp_swings([cap].into_iter()).get(0));
            around + if altitude > 0.0 { above } else { below } <= altitude.abs()
        };
        let mut tries = std::iter::successors(Some(0.9 * altitude.abs()), |around| Some(around * 0.4)).take(6);
        Clearance { distance: tries.find(is_clear).unwrap_or(0.0), is_inside: altitude < 0.0 }
    }

    fn pieces_near(&self, centre: DVec3, radius: f64, keys: &mut Vec<PieceKey>) {
        let (up, pieces) = (centre.normalize_or(DVec3::Y), self.division().1);
        let sine = (radius / centre.length()).min(2.0 * MOST_PIECES_OUT / pieces as f64);
        for face in Face::ALL {
            // The lines of a face are great circles about its other axis, so the span is a range of angles about that.
            let [x, y, out] = face.axes().map(|axis| up.dot(axis));
            let [across, down] = [x, y].map(|along| {
                let (middle, share) = (along.atan2(out), sine / along.hypot(out));
                let half = if share < 1.0 { share.asin() } else { f64::INFINITY };
                [(middle - half).max(-FRAC_PI_4), (middle + half).min(FRAC_PI_4)]
            });
            if across[0] > across[1] || down[0] > down[1] {
                continue;
            }
            let [first, last] = [0, 1].map(|end| {
                let place = grid_place(DVec2::new(across[end].tan(), down[end].tan()), pieces);
                place.as_i64vec2().clamp(I64Vec2::ZERO, I64Vec2::splat(pieces - 1))
            });
            let sheet = pieces * 8 + face.index() as i64;
            keys.extend((first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| [sheet, x, y])));
        }
    }

    fn pieces(&self, keys: &[PieceKey]) -> Vec<Vec<Triangle>> {
        let cells = self.division().0;
        let block = |&[sheet, x, y]: &PieceKey| {
            let first = I64Vec2::new(x, y) * cells;
            (Face::ALL[sheet as usize % 8], first, first + cells - 1)
        };
        let blocks: Vec<_> = keys.iter().map(block).collect();
        self.or_sphere(|ground| {
            let mut pieces: Vec<_> = keys.iter().map(|_| Vec::with_capacity((2 * cells * cells) as usize)).collect();
            ground.visit_blocks(&blocks, |point| point, |index, triangle| pieces[index].push(triangle))?;
            Ok(pieces)
        })
    }

    fn way_out(&self, point: DVec3) -> Option<Hit> {
        let up = point.normalize_or(DVec3::Y);
        Some(self.or_sphere(|ground| {
            Ok(Hit { position: up * ground.radius_at(up)?, normal: normal_of(ground.triangle_under(up)?) })
        }))
    }

    fn beneath(&self, point: DVec3) -> DVec3 {
        let is_over_it = point.length() < 2.0 * self.ground.lattice.radius;
        is_over_it.then(|| self.way_out(point)).flatten().map_or(point, |hit| hit.position)
    }

    fn is_provisional(&self) -> bool {
        self.ground.source.workplace() == Workplace::Remote
    }
}
