//! One body on one terrain: the ground ahead of it, and the guard behind it.

use glam::DVec3;

use super::{Change, Floor, Hit, MOST_PIECES_OUT, PieceKey, Shapes, distance_to_segment};

/// Ticks of travel for which the ground must be there, and for which it is built when there is time.
const NEEDED: f64 = 1.5;
const SOON: f64 = 8.0;
/// A new cover lasts about this many ticks, if that is no more than a couple of pieces.
const AHEAD: f64 = 14.0;
/// Metres that a body may stray from its course before it needs a new cover.
const SLACK: f64 = 0.2;

/// A body at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mover {
    /// A point inside its shape.
    pub centre: DVec3,
    /// From `centre`: how far its shape goes, and how far it feels for ground.
    pub radius: f64,
    pub reach: f64,
    /// From `centre`: how far its shape is solid all round.
    pub core: f64,
    /// Its velocity, in metres a tick.
    pub step: DVec3,
}

/// A capsule in which all ground is built.
#[derive(Clone, Copy)]
struct Cover {
    from: DVec3,
    to: DVec3,
    radius: f64,
}

impl Cover {
    fn holds(&self, from: DVec3, to: DVec3, radius: f64) -> bool {
        [from, to].into_iter().all(|end| distance_to_segment(end, self.from, self.to) + radius <= self.radius)
    }
}

#[derive(Default)]
pub struct Track {
    last: Option<Mover>,
    cover: Option<Cover>,
    keys: Vec<PieceKey>,
    /// It was put inside the ground, and is left there.
    is_buried: bool,
    /// The ground around it has changed since it was last advanced.
    is_disturbed: bool,
    /// The ground under it has changed, so it must not sleep on. The caller clears this.
    pub must_wake: bool,
}

impl Track {
    /// Whether it needs advancing even if it has not moved.
    pub fn is_due(&self) -> bool {
        self.last.is_none() || self.is_disturbed
    }

    /// No ground is nearer to the body than about this.
    pub fn clearance(&self) -> f64 {
        match self.cover.zip(self.last) {
            Some((cover, last)) if self.keys.is_empty() => cover.radius - last.reach,
            Some(_) => 0.0,
            None => f64::INFINITY,
        }
    }

    /// The centre and radius of a sphere that the body stays in until its cover is renewed.
    pub fn whereabouts(&self) -> Option<(DVec3, f64)> {
        self.cover.map(|Cover { from, to, radius }| (from.midpoint(to), radius + from.distance(to) / 2.0))
    }

    /// Whether going from where it last was to `mover` is explained by its velocity, then or now.
    fn has_travelled_to(&self, mover: &Mover) -> bool {
        self.last.is_some_and(|last| {
            let slack = 0.1 + 0.5 * mover.radius;
            let explains = |step: DVec3| {
                distance_to_segment(mover.centre - last.centre, DVec3::ZERO, step) <= slack + 0.5 * step.length()
            };
            explains(last.step) || explains(mover.step)
        })
    }

    /// Takes the body's new place. Returns where it met the ground, if it has gone in: the caller
    /// must then put it back, and call [`Track::place`]. `was_placed` says that it cannot have travelled.
    pub fn guard(&mut self, floor: &mut Floor<impl Shapes>, mover: Mover, was_placed: bool) -> Option<Hit> {
        let (centre, solid) = (mover.centre, floor.solid.clone());
        let from = self.last.filter(|_| !was_placed && self.has_travelled_to(&mover)).map(|last| last.centre);
        let Some(from) = from.filter(|_| !self.is_buried) else {
            // Within its size and a step of the surface is a rough landing, which may have gone unseen while the
            // terrain changed parents. Any deeper is where the game wants it, unless the ground has just risen.
            let is_inside = solid.clearance(centre).is_inside;
            let leeway = mover.radius + mover.step.length();
            let may_have_risen =
                solid.is_provisional() || (self.is_disturbed && self.last.is_some() && !self.is_buried);
            let is_shallow = |hit: &Hit| may_have_risen || hit.position.distance(centre) <= leeway;
            let hit = is_inside.then(|| solid.way_out(centre)).flatten().filter(is_shallow);
            self.is_buried = is_inside && hit.is_none();
            return hit;
        };
        if self.is_disturbed || !self.cover.is_some_and(|cover| cover.holds(from, centre, 0.0)) {
            self.renew(floor, from, centre, mover.reach);
        } else if self.cover.is_some_and(|cover| cover.holds(centre, centre + mover.step * NEEDED, mover.reach)) {
            return floor.first_hit(&self.keys, from, centre);
        }
        // Once for each cover, this catches ground that rose, and a cliff that the clearance did not foresee.
        floor
            .first_hit(&self.keys, from, centre)
            .or_else(|| solid.clearance(centre).is_inside.then(|| solid.way_out(centre))?)
            .or_else(|| self.is_disturbed.then(|| self.ground_within(floor, &mover))?)
    }

    /// Ground that has risen nearly to a body's centre, which a solver may never push it out of.
    fn ground_within(&self, floor: &Floor<impl Shapes>, mover: &Mover) -> Option<Hit> {
        let arms = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| axis * 0.85 * mover.core);
        let hit = arms.filter_map(|arm| floor.first_hit(&self.keys, mover.centre, mover.centre + arm)).next()?;
        Some(Hit { position: mover.centre + (hit.position - mover.centre).project_onto_normalized(hit.normal), ..hit })
    }

    /// Builds the ground that the body can reach by the next tick.
    pub fn place(&mut self, floor: &mut Floor<impl Shapes>, mover: Mover) {
        self.last = Some(mover);
        if std::mem::take(&mut self.is_disturbed) || !self.lasts(NEEDED) {
            self.renew_ahead(floor);
        }
    }

    /// Builds the ground that it will soon need. Doing so when there is time evens out the ticks.
    pub fn prefetch(&mut self, floor: &mut Floor<impl Shapes>) {
        let is_slow = self.last.is_some_and(|last| last.step.length() * AHEAD <= 2.0 * floor.solid.piece_size());
        if is_slow && !self.lasts(SOON) {
            self.renew_ahead(floor);
        }
    }

    fn lasts(&self, ticks: f64) -> bool {
        let holds =
            |(cover, last): (Cover, Mover)| cover.holds(last.centre, last.centre + last.step * ticks, last.reach);
        self.cover.zip(self.last).is_some_and(holds)
    }

    fn renew_ahead(&mut self, floor: &mut Floor<impl Shapes>) {
        let Some(Mover { centre, step, reach, .. }) = self.last else { return };
        let ticks = (2.0 * floor.solid.piece_size() / step.length()).clamp(NEEDED, AHEAD);
        self.renew(floor, centre, centre + step * ticks, reach);
    }

    fn renew(&mut self, floor: &mut Floor<impl Shapes>, from: DVec3, to: DVec3, reach: f64) {
        /// Ends the search along a path that no game would have, as one through a planet at the speed of light.
        const MOST_STEPS: usize = 4096;
        let (solid, radius, length) = (&floor.solid, reach + SLACK, from.distance(to));
        // Spheres of this size, a stride apart, hold the capsule.
        let stride = radius.max(0.5 * solid.piece_size()) / 2.0;
        let sphere = radius.hypot(stride / 2.0);
        let (mut cover, mut keys, mut along) = (Cover { from, to, radius }, Vec::new(), 0.0);
        let mut clearance = solid.clearance(from).distance;
        if clearance > length + radius {
            cover = Cover { from, to: from, radius: clearance };
        } else {
            for _ in 0..MOST_STEPS {
                let point = from.lerp(to, (along / length).min(1.0));
                // A slow body near the ground stays near it, and asking again would cost more than it saves.
                if along > 0.0 && (keys.is_empty() || length > 4.0 * solid.piece_size()) {
                    clearance = solid.clearance(point).distance;
                }
                if clearance <= sphere {
                    solid.pieces_near(point, sphere.min(MOST_PIECES_OUT * solid.piece_size()), &mut keys);
                }
                if along >= length {
                    break;
                }
                along += stride.max(clearance - sphere);
            }
            keys.sort_unstable();
            keys.dedup();
        }
        self.cover = Some(cover);
        floor.exchange(&mut self.keys, keys);
        floor.build(from, &self.keys);
    }

    /// To be called after [`Floor::change`].
    pub fn disturb(&mut self, floor: &Floor<impl Shapes>, change: &Change) {
        let has_stale = self.keys.iter().any(|key| floor.is_stale(key));
        self.is_disturbed |= has_stale || self.whereabouts().is_some_and(|(centre, radius)| change(centre, radius));
        self.must_wake |= has_stale;
    }

    /// For a new floor of the same terrain, whose ground may have changed meanwhile.
    pub fn resumed(&self) -> Track {
        Track { last: self.last, is_buried: self.is_buried, is_disturbed: self.last.is_some(), ..Track::default() }
    }

    /// Lets go of its ground, and forgets where it was.
    pub fn release(&mut self, floor: &mut Floor<impl Shapes>) {
        floor.exchange(&mut self.keys, Vec::new());
        *self = Track::default();
    }
}
