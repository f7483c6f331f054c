//! A field with a log of edits applied to it.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, I64Vec3};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::batch::{Batch, GROUP, Mark, Samples, brick_order};
use super::blocks::{BlockKey, Cache, State, States};
use super::command::{Edit, Mode};
use super::extent::{Extent, Near, Zone};
use super::log::{Log, Revision};
use super::smoothing::Blur;
use super::tool::Tool;
use crate::Error;
use crate::math::Region;
use crate::sdf::{Field, Grid, Matter, Nature, Span, agree};

/// Samples along a side of the cubes that smoothing and tallies read.
pub(super) const CUBE: usize = 8;
/// Edits act this many cells beyond their shapes, which is as far as a mesh looks from its surface.
const MARGIN_IN_CELLS: f64 = 2.0;
/// Bounding a region through more small edits than this would cost more than it saves.
const MOST_SPANNED: usize = 32;

/// Edits that pay for sorting a block into bricks.
const MANY: usize = 32;

/// What outlives any one log.
pub(super) struct Studio {
    base: Arc<dyn Field>,
    margin: f64,
    cache_bytes: usize,
    blocks: Cache<BlockKey, States>,
    /// By the log up to and including the smoothing.
    pub blurs: Mutex<FxHashMap<Revision, Arc<Blur>>>,
}

/// Copies with other logs share their caches.
#[derive(Clone)]
pub struct Sculpture {
    pub(super) studio: Arc<Studio>,
    log: Log,
}

impl PartialEq for Sculpture {
    fn eq(&self, other: &Sculpture) -> bool {
        Arc::ptr_eq(&self.studio, &other.studio) && self.log == other.log
    }
}

/// Both ends included, with x fastest.
pub(super) fn between(first: I64Vec3, last: I64Vec3) -> impl Iterator<Item = I64Vec3> {
    let plane = move |z| (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| I64Vec3::new(x, y, z)));
    (first.z..=last.z).flat_map(plane)
}

/// The cubes that hold the samples from `first` to `last`.
pub(super) fn cubes_between(first: I64Vec3, last: I64Vec3) -> impl Iterator<Item = I64Vec3> {
    let [low, high] = [first, last].map(|sample| sample.div_euclid(I64Vec3::splat(CUBE as i64)));
    between(low, high)
}

/// In the order of the cube's grid.
pub(super) fn samples_of(cube: I64Vec3) -> impl Iterator<Item = I64Vec3> {
    const SIDE: i64 = CUBE as i64;
    (0..SIDE.pow(3))
        .map(move |index| cube * SIDE + I64Vec3::new(index % SIDE, index / SIDE % SIDE, index / SIDE / SIDE))
}

pub(super) fn points_of(grid: &Grid) -> Vec<DVec3> {
    let mut points = Vec::with_capacity(grid.count());
    grid.visit(|_, point| points.push(point));
    points
}

pub(super) fn grid_of(power: i32, cube: I64Vec3) -> Grid {
    Grid { first: cube * CUBE as i64, shift: DVec3::ZERO, size: [CUBE; 3], spacing: 2f64.powi(power) }
}

pub(super) fn compute_grid_key(&Grid { first, shift, size, spacing }: &Grid) -> BlockKey {
    let [spacing, x, y, z] = [spacing, shift.x, shift.y, shift.z].map(|value| value.to_bits() as i64);
    let size = (size[0] | size[1] << 20) as i64 | (size[2] as i64) << 40;
    [0, first.x, first.y, first.z, x, y, z, size, spacing]
}

impl Sculpture {
    /// `cell` is the width of the finest cells that it will be meshed with.
    pub fn new(base: Arc<dyn Field>, cell: f64, cache_bytes: usize) -> Sculpture {
        let studio = Studio {
            base,
            margin: MARGIN_IN_CELLS * cell,
            cache_bytes,
            blocks: Cache::new(cache_bytes),
            blurs: Mutex::default(),
        };
        Sculpture { studio: Arc::new(studio), log: Log::default() }
    }

    pub fn with(&self, log: Log) -> Sculpture {
        Sculpture { studio: self.studio.clone(), log }
    }

    /// With nothing cached, for when the base field has changed in place.
    pub fn afresh(&self) -> Sculpture {
        Sculpture::new(self.base().clone(), self.margin() / MARGIN_IN_CELLS, self.studio.cache_bytes)
            .with(self.log.clone())
    }

    /// Where the ground may change when the base field does in `region`. Smoothing carries a change along.
    pub fn reach_of_change(&self, region: Region) -> Region {
        let smoothed = self.log.smoothing_indices().map(|place| self.log.edit(place).extent().region());
        smoothed.fold(region, |all, smoothed| all.joined(&smoothed))
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    pub fn base(&self) -> &Arc<dyn Field> {
        &self.studio.base
    }

    /// Metres by which edits act beyond their extents in the log.
    pub fn margin(&self) -> f64 {
        self.studio.margin
    }

    pub fn cached_bytes(&self) -> usize {
        self.studio.blocks.bytes()
    }

    pub fn touches(&self, zone: &impl Zone) -> bool {
        self.log.touches(&Near(zone, self.margin()), 0)
    }

    /// Two logs that give the same revision make the same ground in `zone`.
    pub fn revision_of(&self, zone: &impl Zone) -> Revision {
        self.log.revision_of(&Near(zone, self.margin()), false)
    }

    /// Whether all that has been done in `zone` since `revision` is to remove ground.
    pub fn has_only_dug(&self, zone: &impl Zone, revision: Revision) -> bool {
        let (near, since) = (Near(zone, self.margin()), revision.len..self.log.len());
        self.log.starts_with(revision)
            && self.log.touching(&near, since, |edit| edit.brush.mode == Mode::Remove).is_some()
    }

    /// Holds all that edits change in `zone`.
    pub fn extent_in(&self, zone: &impl Zone) -> Option<Extent> {
        self.log.extent_in(&Near(zone, self.margin()), 0, MOST_SPANNED).map(|extent| extent.grown(self.margin()))
    }

    /// Whether `other` may make other ground in `zone`.
    pub fn differs_in(&self, other: &Log, zone: &impl Zone) -> bool {
        let shared = self.log.shared_with(other);
        [&self.log, other].into_iter().any(|log| log.touches(&Near(zone, self.margin()), shared))
    }

    pub(super) fn places_in(&self, zone: &impl Zone, range: Range<usize>) -> Vec<usize> {
        self.log.touching(&Near(zone, self.margin()), range, |_| true).unwrap_or_default()
    }

    pub(super) fn tool(&self, place: usize) -> Result<Tool, Error> {
        let edit = self.log.edit(place);
        let blur = (edit.brush.mode == Mode::Smooth).then(|| self.blur(place)).transpose()?;
        Ok(Tool::new(edit, place, self.margin(), blur))
    }

    pub(super) fn carve(&self, places: &[usize], points: &[DVec3], samples: &mut Samples) -> Result<(), Error> {
        if !places.is_empty() {
            self.compute_blurs(places)?;
            let batch = Batch::new(points);
            for &place in places {
                self.tool(place)?.apply(&batch, samples);
            }
        }
        Ok(())
    }

    /// For a box of samples under many edits. Compact groups let most edits skip most of them.
    fn carve_in_bricks(
        &self,
        places: &[usize],
        points: &[DVec3],
        size: [usize; 3],
        samples: &mut Samples,
    ) -> Result<(), Error> {
        self.compute_blurs(places)?;
        let order = brick_order(size);
        let batch = Batch::new(&order.iter().map(|&index| points[index]).collect::<Vec<_>>());
        let (distances, marks) = order.iter().map(|&index| (samples.distances[index], samples.marks[index])).unzip();
        let (mut bricks, mut spans) = (Samples { distances, marks }, vec![Span::ANY; order.len() / GROUP]);
        for &place in places {
            self.tool(place)?.apply_sparingly(&batch, &mut bricks, &mut spans);
        }
        for (from, to) in order.into_iter().enumerate() {
            (samples.distances[to], samples.marks[to]) = (bricks.distances[from], bricks.marks[from]);
        }
        Ok(())
    }

    /// The ground at a block's `points`, a box of `size` that lies in `zone`, after the first `len` commands.
    /// `untouched` gives their distances with no edit.
    pub fn block(
        &self,
        key: BlockKey,
        zone: &impl Zone,
        len: usize,
        points: (&[DVec3], [usize; 3]),
        untouched: impl FnOnce() -> Result<Vec<f32>, Error>,
    ) -> Result<Arc<Samples>, Error> {
        let start = self.find_cached_state(&key, len);
        let edits = self.places_in(zone, start.as_ref().map_or(0, |state| state.revision.len)..len);
        if let Some(state) = start.as_ref().filter(|_| edits.is_empty()) {
            return Ok(state.samples.clone());
        }
        let state = self.replay_edits(start, &edits, points, untouched)?;
        self.cache_state(key, state.clone());
        Ok(state.samples)
    }

    /// The block's latest cached state within the first `len` commands.
    pub(super) fn find_cached_state(&self, key: &BlockKey, len: usize) -> Option<State> {
        self.studio.blocks.get(key)?.latest(&self.log, len).cloned()
    }

    pub(super) fn cache_state(&self, key: BlockKey, state: State) {
        if let Some(states) = self.studio.blocks.get(&key).unwrap_or_default().with(&self.log, state) {
            self.studio.blocks.put(key, states);
        }
    }

    /// Applies the edits at `indices` to `start`, or to the `untouched` distances if there is none.
    pub(super) fn replay_edits(
        &self,
        start: Option<State>,
        indices: &[usize],
        (points, size): (&[DVec3], [usize; 3]),
        untouched: impl FnOnce() -> Result<Vec<f32>, Error>,
    ) -> Result<State, Error> {
        let (mut samples, start_revision, start_count) = match start {
            Some(state) => (Arc::unwrap_or_clone(state.samples), state.revision, state.edits),
            None => (Samples::untouched(untouched()?), Revision::default(), 0),
        };
        if indices.len() > MANY {
            self.carve_in_bricks(indices, points, size, &mut samples)?;
        } else {
            self.carve(indices, points, &mut samples)?;
        }
        let revision = indices.last().map_or(start_revision, |last| self.log.revision_at(last + 1));
        Ok(State { samples: Arc::new(samples), revision, edits: start_count + indices.len() })
    }

    pub(super) fn sample_base(&self, grid: &Grid) -> Result<Vec<f32>, Error> {
        let mut distances = vec![0.0; grid.count()];
        self.base().sample(grid, &mut distances).map(|()| distances)
    }

    /// Applies the first `len` commands to `distances`. Returns the marks, if any edit came near.
    pub(super) fn at_points(&self, points: &[DVec3], len: usize, distances: &mut [f32]) -> Result<Vec<Mark>, Error> {
        // Points may be far apart, and then few edits are near any one run of them.
        const RUN: usize = 4 * GROUP;
        let mut marks = Vec::new();
        for (run, (points, distances)) in points.chunks(RUN).zip(distances.chunks_mut(RUN)).enumerate() {
            let places = self.places_in(&Extent::from(Region::around(points)), 0..len);
            if !places.is_empty() {
                let mut samples = Samples::untouched(distances.to_vec());
                self.carve(&places, points, &mut samples)?;
                distances.copy_from_slice(&samples.distances[..points.len()]);
                marks.resize(run * RUN, Mark::default());
                marks.extend(&samples.marks[..points.len()]);
            }
        }
        Ok(marks)
    }

    /// Applies every edit to `distances`, which are those of the base field.
    pub fn apply(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error> {
        if self.log.is_empty() { Ok(()) } else { self.at_points(points, self.log.len(), distances).map(drop) }
    }

    /// What a sample with `mark` is made of, where the base field has `natural`.
    pub fn matter_of(&self, mark: Mark, natural: Matter) -> Matter {
        mark.giver().map(|place| self.log.edit(place).brush).map_or(natural, |brush| Matter {
            material: brush.material,
            color: brush.color.map_or(natural.color, |[red, green, blue]| [red, green, blue, 255]),
        })
    }

    /// Bounds the distances in `zone`, which lies within `radius` of `centre`, from the base field's bounds.
    /// It gives up on many edits that are small beside the `blocks` in which the zone would otherwise be sampled.
    /// It computes the blurs of larger smoothings, without which their whole volume would have to be sampled.
    pub fn span_in(&self, zone: &impl Zone, natural: Span, ball: (DVec3, f64), blocks: usize) -> Span {
        // An error here recurs when the zone is sampled, and is reported then.
        self.compute_span(zone, natural, ball, blocks, |index| self.blur(index).ok())
    }

    fn compute_span(
        &self,
        zone: &impl Zone,
        natural: Span,
        (centre, radius): (DVec3, f64),
        blocks: usize,
        get_large_blur: impl Fn(usize) -> Option<Arc<Blur>>,
    ) -> Span {
        let is_small = |edit: &Edit| edit.brush.shape.least_radius() < 4.0 * radius / blocks as f64;
        let mut allowed = MOST_SPANNED;
        let places = self.log.touching(&Near(zone, self.margin()), 0..self.log.len(), |edit| {
            allowed -= usize::from(is_small(edit));
            allowed > 0
        });
        let Some(places) = places else { return Span::ANY };
        places.into_iter().fold(natural, |span, place| {
            let edit = self.log.edit(place);
            let blur = || if is_small(edit) { self.known_blur(place) } else { get_large_blur(place) };
            let blur = (edit.brush.mode == Mode::Smooth).then(blur);
            let is_unknown = matches!(blur, Some(None));
            let tool = Tool::new(edit, place, self.margin(), blur.flatten());
            if is_unknown && tool.reaches(centre, radius) { Span::ANY } else { tool.span(span, centre, radius) }
        })
    }

    /// The matter at `points` after the first `len` commands.
    pub(super) fn sample_matter(&self, points: &[DVec3], len: usize, matter: &mut [Matter]) -> Result<(), Error> {
        self.base().matter(points, matter)?;
        let zone = Extent::from(Region::around(points));
        let len = len.min(self.log.revision_of(&Near(&zone, self.margin()), true).len);
        if len > 0 {
            let mut distances = vec![0.0; points.len()];
            self.base().distances(points, &mut distances)?;
            let marks = self.at_points(points, len, &mut distances)?;
            matter.iter_mut().zip(marks).for_each(|(matter, mark)| *matter = self.matter_of(mark, *matter));
        }
        Ok(())
    }
}

impl Field for Sculpture {
    fn nature(&self) -> Nature {
        let nature = self.base().nature();
        if self.log.is_empty() {
            return nature;
        }
        let is_painted = self.log.revision_of(&Extent::EVERYWHERE, true).len > 0;
        // Distances also jump at the edge of an edit's band, which is never beside the ground.
        Nature { slope: nature.slope.max(1.0), matter: nature.matter.filter(|_| !is_painted), ..nature }
    }

    fn distances(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error> {
        self.base().distances(points, distances)?;
        self.apply(points, distances)
    }

    fn sample(&self, grid: &Grid, distances: &mut [f32]) -> Result<(), Error> {
        if !self.touches(&Extent::from(grid.region())) {
            return self.base().sample(grid, distances);
        }
        let (key, zone) = (compute_grid_key(grid), Extent::from(grid.region()));
        let samples =
            self.block(key, &zone, self.log.len(), (&points_of(grid), grid.size), || self.sample_base(grid))?;
        distances.copy_from_slice(&samples.distances[..grid.count()]);
        Ok(())
    }

    fn matter(&self, points: &[DVec3], matter: &mut [Matter]) -> Result<(), Error> {
        self.sample_matter(points, self.log.len(), matter)
    }

    fn span(&self, region: &Region) -> Span {
        let (natural, ball) = (self.base().span(region), (region.centre(), region.half_size().length()));
        match () {
            _ if !self.touches(&Extent::from(*region)) => natural,
            _ if ball.1.is_finite() => {
                self.compute_span(&Extent::from(*region), natural, ball, 1, |index| self.known_blur(index))
            }
            _ => Span::ANY,
        }
    }

    fn matches(&self, other: &dyn Field, region: &Region, band: f64) -> bool {
        let Some(other) = (other as &dyn Any).downcast_ref::<Sculpture>() else { return false };
        let zone = Extent::from(*region);
        if Arc::ptr_eq(self.base(), other.base()) && self.margin() == other.margin() {
            return !self.differs_in(&other.log, &zone);
        }
        // An edit can bring any depth of the base field to the surface.
        let is_edited = self.touches(&zone) || other.touches(&zone);

        let are_edits_alike =
            || self.margin() == other.margin() && !self.differs_in(&other.log, &zone) && !self.log.has_smoothing();
        (!is_edited || are_edits_alike())
            && agree(self.base(), other.base(), region, if is_edited { f64::MAX } else { band })
    }
}
