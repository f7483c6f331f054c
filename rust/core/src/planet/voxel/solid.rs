//! Dug ground as bodies meet it.
//!
//! The pieces of the plain ground stay as they are, and each becomes a tier of a stack: a cube of
//! cells, an eighth of a slab. Tier 0 is the one with the untouched ground in it.

use std::sync::Arc;

use glam::{DVec3, I64Vec2, IVec3};

use super::Excavation;
use super::caves::Caves;
use super::site::{SLAB, Site};
use crate::Error;
use crate::collision::{Clearance, Hit, PieceKey, Solid, Triangle};
use crate::edit::{Extent, Log};
use crate::math::Region;
use crate::planet::geometry::Face;
use crate::planet::heightfield::SolidGround;
use crate::sdf::Field;

/// Within this many pieces, those that turn out empty are left out, so that no edit elsewhere wakes a body for them.
const CLOSE: f64 = 4.0;
/// A way out other than straight up counts as four times as long, and is looked for to this many triangle edges.
const SIDEWAYS: f64 = 128.0;

struct DugSolid {
    plain: SolidGround,
    excavation: Excavation,
}

impl Excavation {
    /// `plain` is the same ground with no edits.
    pub fn solid(&self, plain: SolidGround) -> Arc<dyn Solid> {
        if self.is_plain() { Arc::new(plain) } else { Arc::new(DugSolid { plain, excavation: self.clone() }) }
    }

    /// Says whether pieces that touch a sphere may differ from those under `old`.
    pub fn change_since(&self, old: Log) -> impl Fn(DVec3, f64) -> bool + Send + use<> {
        // New triangles may be anywhere in a piece's cube, and so some way from its old ones.
        let (sculpture, cube) = (self.sculpture.clone(), SLAB as f64 / 2.0 * self.edge());
        let slack = 1.5 * cube + self.ground().usual_swing(cube).min(4.0 * cube);
        move |centre, radius| {
            sculpture.differs_in(&old, &Extent::from(Region::about(centre, DVec3::splat(radius + slack))))
        }
    }
}

impl DugSolid {
    fn or_else<T>(&self, dug: Result<T, Error>, plain: impl FnOnce() -> T) -> T {
        dug.unwrap_or_else(|failure| {
            (self.plain.on_failure)(&failure);
            plain()
        })
    }

    /// The cells of a key's stack, and its tier. Tier 0 has the key of the plain ground's piece.
    fn stack_of(&self, [sheet, x, y]: PieceKey) -> (Site, i64) {
        let (size, depth) = (self.plain.division().0, self.plain.ground.lattice.finest);
        let tier = if sheet >= 0 { 0 } else { (sheet >> 3) + (1 << 40) };
        (Site { face: Face::ALL[(sheet & 7) as usize], depth, first: I64Vec2::new(x, y) * size, size }, tier)
    }

    /// The sites that are meshed for a stack: one that holds it, or several in it.
    fn sites_of(&self, stack: Site) -> impl Iterator<Item = Site> + use<> {
        let size = Site::usual_size(&self.plain.ground.lattice);
        Site { first: stack.first / size * size, size: size.max(stack.size), ..stack }.parts(size)
    }

    pub(in crate::planet) fn is_worked(&self, stack: Site) -> bool {
        self.excavation.is_worked(&stack.sector(&self.plain.ground.lattice), &Caves::Everywhere)
    }

    fn triangles(&self, stack: Site, tier: i64) -> Result<Vec<Triangle>, Error> {
        let mut triangles = Vec::new();
        for site in self.sites_of(stack) {
            let piece = self.excavation.piece(&*self.excavation.column(site)?, (tier + 1) >> 1, &Caves::Everywhere)?;
            let half = (stack.first - site.first).max(I64Vec2::ZERO) / stack.size;
            triangles.extend(piece.triangles_in((half.x | half.y << 1 | ((tier + 1) & 1) << 2) as u8));
        }
        Ok(triangles)
    }

    /// Those that may have triangles within `radius` of a point `distance` from the centre.
    fn tiers(&self, stack: Site, distance: f64, radius: f64) -> Result<Vec<i64>, Error> {
        let mut tiers = Vec::new();
        for site in self.sites_of(stack) {
            let column = self.excavation.column(site)?;
            let (near, far) = (distance - radius - self.excavation.edge(), distance + radius + self.excavation.edge());
            for slab in self.excavation.slabs(&column, column.slabs_between(near, far), &Caves::Everywhere) {
                let middle = column.layers.height(column.layers.first_of(slab) + SLAB as i64 / 2);
                tiers.extend((near <= column.all_radii.high + middle).then_some(2 * slab - 1));
                tiers.extend((far >= column.all_radii.low + middle).then_some(2 * slab));
            }
        }
        tiers.sort_unstable();
        tiers.dedup();
        if radius <= CLOSE * self.piece_size() {
            tiers.retain(|&tier| !self.triangles(stack, tier).is_ok_and(|triangles| triangles.is_empty()));
        }
        Ok(tiers)
    }

    fn dug_clearance(&self, point: DVec3, plain: f64) -> Result<Clearance, Error> {
        let distance = self.excavation.distance_at(point)?;
        for around in [1.0, 0.25, 1.0 / 16.0].map(|share| share * plain.max(distance.abs() / 2.0)) {
            if around > self.excavation.edge() && !self.excavation.may_have_surface(point, around)? {
                return Ok(Clearance { distance: around, is_inside: distance < 0.0 });
            }
        }
        Ok(Clearance { distance: 0.0, is_inside: distance < 0.0 })
    }

    /// The nearest air along some directions, with a liking for straight up.
    fn dug_way_out(&self, point: DVec3) -> Result<Option<Hit>, Error> {
        let (up, edge) = (point.normalize_or(DVec3::Y), self.excavation.edge());
        let (east, north) = up.any_orthonormal_pair();
        let steps = (0..27)
            .map(|index| IVec3::new(index % 3, index / 3 % 3, index / 9) - 1)
            .filter(|step| step.x | step.y != 0 || step.z < 0);
        let others: Vec<DVec3> =
            steps.map(|step| (glam::DMat3::from_cols(east, north, up) * step.as_dvec3()).normalize() / 4.0).collect();
        let lengths = std::iter::successors(Some(edge / 2.0), |length| Some(length * 1.5));
        for length in lengths.take_while(|&length| length < 20.0 * self.plain.ground.lattice.radius) {
            let directions = [up].into_iter().chain(others.iter().copied().filter(|_| length < SIDEWAYS * edge));
            let probes: Vec<DVec3> = directions.map(|direction| point + direction * length).collect();
            let mut distances = vec![0.0; probes.len()];
            self.excavation.sculpture.distances(&probes, &mut distances)?;
            for (&air, _) in probes.iter().zip(distances).filter(|(_, distance)| *distance > 0.0) {
                if let Some(hit) = self.excavation.raycast(air, point)? {
                    return Ok(Some(hit));
                }
            }
        }
        Ok(None)
    }
}

impl Solid for DugSolid {
    fn piece_size(&self) -> f64 {
        self.plain.piece_size()
    }

    fn clearance(&self, point: DVec3) -> Clearance {
        let plain = self.plain.clearance(point);
        if !self.excavation.is_worked_in(&Region::about(point, DVec3::splat(plain.distance))) {
            return plain;
        }
        self.or_else(self.dug_clearance(point, plain.distance), || plain)
    }

    fn pieces_near(&self, centre: DVec3, radius: f64, keys: &mut Vec<PieceKey>) {
        let mut stacks = Vec::new();
        self.plain.pieces_near(centre, radius, &mut stacks);
        for key @ [sheet, x, y] in stacks {
            let stack = self.stack_of(key).0;
            let tiers = if self.is_worked(stack) { self.tiers(stack, centre.length(), radius) } else { Ok(vec![0]) };
            let key_of = |tier: i64| if tier == 0 { key } else { [(tier - (1 << 40)) << 3 | sheet & 7, x, y] };
            keys.extend(self.or_else(tiers, || vec![0]).into_iter().map(key_of));
        }
    }

    fn pieces(&self, keys: &[PieceKey]) -> Vec<Vec<Triangle>> {
        let is_plain = |key: &PieceKey| key[0] >= 0 && !self.is_worked(self.stack_of(*key).0);
        let mut plain = self.plain.pieces(&keys.iter().copied().filter(is_plain).collect::<Vec<_>>()).into_iter();
        let piece = |&key: &PieceKey| {
            let (stack, tier) = self.stack_of(key);
            let unworked = || if tier == 0 { self.plain.pieces(&[key]).concat() } else { Vec::new() };
            if is_plain(&key) {
                plain.next().unwrap_or_default()
            } else {
                self.or_else(self.triangles(stack, tier), unworked)
            }
        };
        keys.iter().map(piece).collect()
    }

    fn way_out(&self, point: DVec3) -> Option<Hit> {
        let plain = self.plain.way_out(point)?;
        if !self.excavation.is_worked_in(&Region::around(&[point, plain.position])) {
            return Some(plain);
        }
        self.or_else(self.dug_way_out(point), || Some(plain))
    }

    fn beneath(&self, point: DVec3) -> DVec3 {
        let plain = self.plain.beneath(point);
        if !self.excavation.is_worked_in(&Region::around(&[point, plain])) {
            return plain;
        }
        let hit = match self.clearance(point).is_inside {
            true => self.way_out(point),
            false => self.or_else(self.excavation.raycast(point, DVec3::ZERO), || None),
        };
        hit.map_or(plain, |hit| hit.position)
    }

    fn is_provisional(&self) -> bool {
        self.plain.is_provisional()
    }
}
