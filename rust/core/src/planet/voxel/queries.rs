//! Questions about dug ground, answered from the triangles of the finest level.

use glam::{DAffine3, DVec3, I64Vec2};
use rustc_hash::FxHashSet;

use super::Excavation;
use super::caves::Caves;
use super::site::Site;
use crate::edit::{Extent, Zone};

use crate::Error;
use crate::math::{Catch, FirstCrossing, Hit, Region, Triangle};
use crate::planet::geometry::{Cap, Face, grid_place, possible_heights};
use crate::sdf::{Field, Matter, Span};

/// The length of a piece of a ray that is tested against triangles, in triangle edges.
const SHORT: f64 = 8.0;
/// The most such pieces in one ray.
const MOST_PIECES: usize = 8192;
/// The most sites, and the most slabs, that one search for faces meshes.
const MOST_BLOCKS: usize = 32_768;

impl Excavation {
    /// Negative in rock.
    pub fn distance_at(&self, point: DVec3) -> Result<f64, Error> {
        let mut distance = [0.0];
        self.sculpture.distances(&[point], &mut distance)?;
        Ok(distance[0].into())
    }

    pub fn matter_at(&self, point: DVec3) -> Result<Matter, Error> {
        let mut matter = [Matter::default()];
        self.sculpture.matter(&[point], &mut matter)?;
        Ok(matter[0])
    }

    /// Whether a point of the untouched ground is still on the surface, with rock under it and air over it.
    pub fn is_intact(&self, point: DVec3) -> Result<bool, Error> {
        let leeway = self.edge() / 4.0;
        let (points, mut distances) =
            ([-leeway, leeway].map(|rise| point + point.normalize() * rise), [-leeway as f32, leeway as f32]);
        self.quarry.bedrock.carve(&points, &mut distances, |_| true)?;
        self.sculpture.apply(&points, &mut distances)?;
        Ok(distances[0] < 0.0 && distances[1] > 0.0)
    }

    /// Holds all ground that is not intact.
    pub fn worked_region(&self) -> Region {
        let edited = self.sculpture.extent_in(&Extent::EVERYWHERE).map(|extent| extent.region().grown(self.edge()));
        if self.underground().is_some() { Region::EVERYWHERE } else { edited.unwrap_or(Region::NOWHERE) }
    }

    /// Whether `point` is in a pit or cave under ground that is above `sea_radius`.
    pub fn is_dry_mine(&self, point: DVec3, sea_radius: f64) -> Result<bool, Error> {
        let is_land = || Ok::<_, Error>(self.ground().radius_at(point.normalize_or(DVec3::Y))? > sea_radius);
        Ok(!self.is_plain() && is_land()? && self.distance_at(point)? > 0.0)
    }

    pub(super) fn edge(&self) -> f64 {
        self.ground().lattice.longest_edge(self.ground().lattice.finest)
    }

    /// Whether the triangles in `region` may be other than the heightfield's.
    pub fn is_worked_in(&self, region: &Region) -> bool {
        self.underground().is_some() || self.sculpture.touches(&Extent::from(region.grown(self.cell_reach())))
    }

    /// The farthest that two corners of a cell are apart.
    fn cell_reach(&self) -> f64 {
        2.0 * self.edge() + self.ground().usual_swing(self.edge())
    }

    /// The finest sites that touch `extent`, and that are worked unless `are_all_wanted`. `None` if they are too many.
    fn sites_in(&self, extent: &Extent, are_all_wanted: bool) -> Option<Vec<Site>> {
        let lattice = &self.ground().lattice;
        let (n, region) = (lattice.cells(lattice.finest), extent.region());
        let whole = |face| Site { face, depth: lattice.finest, first: I64Vec2::ZERO, size: n };
        // Where the region is well inside one face, the search can start far down.
        let face = Face::toward(region.centre());
        let corners = (0..8).map(|corner| {
            DVec3::select(glam::BVec3::from([1, 2, 4].map(|bit| corner & bit != 0)), region.low, region.high)
        });
        let cells = corners.map(|corner| (Face::toward(corner) == face).then(|| cell_of(face, corner, n)));
        let start = cells.collect::<Option<Vec<I64Vec2>>>().filter(|_| extent.low.w > 0.0).map(|cells| {
            let differing = cells.iter().fold(0, |bits, cell| bits | (cell.x ^ cells[0].x) | (cell.y ^ cells[0].y));
            let size = ((differing + 1) as u64).next_power_of_two().max(Site::usual_size(lattice) as u64) as i64;
            Site { first: cells[0] / size * size, size, ..whole(face) }
        });
        let (mut pending, mut sites) =
            (start.map_or_else(|| Face::ALL.map(whole).to_vec(), |site| vec![site]), Vec::new());
        while let Some(site) = pending.pop() {
            let sector = site.sector(lattice);
            if sector.touches(extent) && (are_all_wanted || self.is_worked(&sector, &Caves::Everywhere)) {
                if site.size > Site::usual_size(lattice) {
                    pending.extend(site.parts(site.size / 2))
                } else {
                    sites.push(site)
                }
            }
            if sites.len() > MOST_BLOCKS {
                return None;
            }
        }
        Some(sites)
    }

    /// Hands over the triangles of the slabs of `sites` that touch `extent`. False if they are too many.
    fn visit_slabs(&self, sites: &[Site], extent: &Extent, mut visit: impl FnMut(Triangle)) -> Result<bool, Error> {
        let mut count = 0;
        for &site in sites {
            let column = self.column(site)?;
            let among =
                column.slabs_between(extent.low.w - self.ground().lattice.sag(site.depth), extent.high.w + self.edge());
            let slabs = self.slabs(&column, among, &Caves::Everywhere);
            count += slabs.len();
            if count > MOST_BLOCKS {
                return Ok(false);
            }
            for slab in slabs {
                self.piece(&column, slab, &Caves::Everywhere)?.triangles().for_each(&mut visit);
            }
        }
        Ok(true)
    }

    /// Hands over at least every triangle that touches `region`, which should be small.
    pub fn visit_near(&self, region: &Region, visit: impl FnMut(Triangle)) -> Result<(), Error> {
        let extent = Extent::from(*region);
        self.visit_slabs(&self.sites_in(&extent, true).unwrap_or_default(), &extent, visit).map(drop)
    }

    /// As [`crate::planet::heightfield::Ground::visit_faces`].
    pub fn visit_faces(
        &self,
        pose: &DAffine3,
        low: DVec3,
        high: DVec3,
        visit: impl FnMut(Triangle),
    ) -> Result<bool, Error> {
        let (lattice, to_local) = (&self.ground().lattice, pose.inverse());
        let reach = 16.0 * lattice.radius + 2.0 * crate::edit::MOST_REACH;
        let region = Region { low, high }.within(&Region::about(pose.translation, DVec3::splat(reach)));
        if self.is_plain() || region.is_empty() {
            return self.ground().visit_faces(pose, low, high, visit);
        }
        let extent = Extent::from(region.transformed(&to_local).grown(1e-3 * self.edge()));
        let Some(sites) = self.sites_in(&extent, false) else { return Ok(false) };
        let worked: FxHashSet<(Face, I64Vec2)> = sites.iter().map(|site| (site.face, site.first)).collect();
        let (n, size, mut catch) =
            (lattice.cells(lattice.finest), Site::usual_size(lattice), Catch::new(&region, visit));
        let fits = self.ground().visit_faces(pose, low, high, |triangle| {
            let middle = to_local.transform_point3(triangle.iter().sum::<DVec3>() / 3.0);
            let face = Face::toward(middle);
            if !worked.contains(&(face, cell_of(face, middle, n) / size * size)) {
                catch.offer(triangle);
            }
        })? && self.visit_slabs(&sites, &extent, |triangle| {
            catch.offer(triangle.map(|corner| pose.transform_point3(corner)))
        })?;
        Ok(fits && !catch.is_over())
    }

    /// Only the side of the ground that faces air is hit, as with a collider.
    pub fn raycast(&self, from: DVec3, to: DVec3) -> Result<Option<Hit>, Error> {
        let Some(heading) = (to - from).try_normalize().filter(|_| !self.is_plain()) else {
            return self.ground().raycast(from, to);
        };
        // Measured from the point nearest the centre, so that a far start costs no precision.
        let (radius, start) = (self.ground().lattice.radius, from.dot(heading));
        let built = self.sculpture.extent_in(&Extent::EVERYWHERE).map_or(0.0, |extent| extent.high.w);
        let outer = built.max(radius + possible_heights(radius).end());
        let [begin, end] = [start.max(-outer), to.dot(heading).min(outer)];
        let mut pending = vec![[begin, end].map(|along| from - heading * start + heading * along)];
        let mut pieces = 0;
        while let Some(ends @ [from, to]) = pending.pop().filter(|_| begin < end) {
            let region = Region::around(&ends);
            let hit = if !self.is_worked_in(&region) {
                self.ground().raycast(from, to)?
            } else if !self.may_have_surface(from.midpoint(to), from.distance(to) / 2.0)? {
                None
            } else if from.distance(to) > SHORT * self.edge() {
                pending.extend([[from.midpoint(to), to], [from, from.midpoint(to)]]);
                None
            } else if pieces == MOST_PIECES {
                return Err(Error::limit_exceeded(
                    "the ray runs through more than 30000 cells that may hold dug ground; shorten it",
                ));
            } else {
                pieces += 1;
                self.hit_on_triangles(from, to)?
            };
            if hit.is_some() {
                return Ok(hit);
            }
        }
        Ok(None)
    }

    /// False only if there is surely no triangle within `reach` of `centre`.
    pub(super) fn may_have_surface(&self, centre: DVec3, reach: f64) -> Result<bool, Error> {
        let (ground, reach, distance) = (self.ground(), reach + self.cell_reach(), centre.length());
        if distance + reach < super::FLOOR * ground.lattice.radius {
            return Ok(false);
        } else if reach > distance / 2.0 {
            return Ok(true);
        }
        let height = ground.sample_resident_heights(&std::iter::once(centre / distance).collect())?[0];
        let cap = Cap { axis: centre / distance, angle: 1.1 * reach / distance };
        let (above, below) =
            ground.leeway(cap.angle * ground.lattice.radius, ground.stamp_swings([cap].into_iter()).get(0));
        let (altitude, region) =
            (distance - ground.lattice.radius - height, Region::about(centre, DVec3::splat(reach)));
        let mut natural = Span { low: altitude - reach - above, high: altitude + reach + below };
        if let Some(underground) = self.underground().filter(|_| natural.low < 0.0 && natural.high > -super::CAVE_DEPTH)
        {
            natural.high = natural.high.max(underground.span(&region).high);
        }
        let zone = Extent::from(region);
        Ok(self.sculpture.span_in(&zone, natural, (centre, reach), 1).may_be_zero())
    }

    fn hit_on_triangles(&self, from: DVec3, to: DVec3) -> Result<Option<Hit>, Error> {
        let (region, mut best) = (Region::around(&[from, to]).grown(1e-3 * self.edge()), FirstCrossing::new(from, to));
        self.visit_near(&region, |triangle| {
            if Region::around(&triangle).touches(&region) {
                best.offer(triangle)
            }
        })?;
        Ok(best.hit())
    }
}

fn cell_of(face: Face, point: DVec3, n: i64) -> I64Vec2 {
    grid_place(face.project(point), n).as_i64vec2().clamp(I64Vec2::ZERO, I64Vec2::splat(n - 1))
}
