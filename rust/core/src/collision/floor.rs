//! The pieces of ground that exist as colliders, and who needs each.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use super::{Change, Hit, PieceKey, Solid, Triangle};
use crate::math::FirstCrossing;

/// Ticks for which a piece that nobody needs is kept, for a body that turns back.
const LINGER: u64 = 30;

#[derive(PartialEq)]
pub struct Piece {
    /// Whole metres, so that neighbours' vertices meet exactly in 32 bits too.
    pub origin: DVec3,
    /// From `origin`.
    pub triangles: Vec<[Vec3; 3]>,
    low: Vec3,
    high: Vec3,
}

impl Piece {
    fn new(triangles: &[Triangle]) -> Piece {
        // Jolt drops triangles under about a square millimetre, and refuses a shape that is left with none.
        let has_area = |&[a, b, c]: &Triangle| (b - a).cross(c - a).length() > 4e-6;
        let triangles = if triangles.iter().any(has_area) { triangles } else { &[] };
        let origin = triangles.first().map_or(DVec3::ZERO, |first| first[0].round());
        let triangles: Vec<_> =
            triangles.iter().map(|corners| corners.map(|corner| (corner - origin).as_vec3())).collect();
        let corners = triangles.as_flattened().iter();
        let (low, high) =
            corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), &corner| (low.min(corner), high.max(corner)));
        Piece { origin, triangles, low, high }
    }

    fn offer_near(&self, from: DVec3, to: DVec3, best: &mut FirstCrossing) {
        let (from, to) = (from - self.origin, to - self.origin);
        let (low, high) = (Vec3A::from(from.min(to).as_vec3() - 1e-3), Vec3A::from(from.max(to).as_vec3() + 1e-3));
        let overlaps = |least: Vec3A, most: Vec3A| (low.cmple(most) & high.cmpge(least)).all();
        if overlaps(self.low.into(), self.high.into()) {
            for &corners in &self.triangles {
                let [a, b, c] = [Vec3A::from(corners[0]), corners[1].into(), corners[2].into()];
                if overlaps(a.min(b).min(c), a.max(b).max(c)) {
                    best.offer(corners.map(|corner| self.origin + corner.as_dvec3()));
                }
            }
        }
    }
}

/// The physics engine's side. It hears only of pieces that have triangles.
pub trait Shapes {
    /// `keys` are all that one body, or one step of an anchor, needs near `centre`. Those in `new` have no shape yet.
    fn gather(&mut self, centre: DVec3, keys: &[PieceKey], new: &[(PieceKey, &Piece)]);
    fn remove(&mut self, key: PieceKey);
}

#[derive(Default)]
struct Entry {
    piece: Option<Piece>,
    is_stale: bool,
    users: u32,
    released: u64,
}

pub struct Floor<S> {
    pub solid: Arc<dyn Solid>,
    pub shapes: S,
    entries: FxHashMap<PieceKey, Entry>,
    /// Oldest first, each with the tick at which it was let go. One that has been taken again since is skipped.
    released: VecDeque<(PieceKey, u64)>,
    stale: Vec<PieceKey>,
    tick: u64,
}

impl<S: Shapes> Floor<S> {
    pub fn new(solid: Arc<dyn Solid>, shapes: S) -> Self {
        Floor { solid, shapes, entries: FxHashMap::default(), released: VecDeque::new(), stale: Vec::new(), tick: 0 }
    }

    /// Makes `wanted` the pieces that one user holds, in place of `held`.
    pub(super) fn exchange(&mut self, held: &mut Vec<PieceKey>, wanted: Vec<PieceKey>) {
        wanted.iter().for_each(|&key| self.entries.entry(key).or_default().users += 1);
        for key in std::mem::replace(held, wanted) {
            let entry = self.entries.get_mut(&key).expect("a held piece has an entry");
            (entry.users, entry.released) = (entry.users - 1, self.tick);
            if entry.users == 0 {
                self.released.push_back((key, self.tick));
            }
        }
    }

    /// Builds those of some held pieces that are missing or stale.
    pub(super) fn build(&mut self, centre: DVec3, keys: &[PieceKey]) {
        let is_due = |key: &PieceKey| self.is_due(key);
        let (due, mut new) = (keys.iter().copied().filter(is_due).collect::<Vec<_>>(), Vec::new());
        for group in due.chunks(256) {
            for (&key, triangles) in group.iter().zip(self.solid.pieces(group)) {
                let (piece, entry) = (Piece::new(&triangles), self.entries.get_mut(&key).expect("it is held"));
                entry.is_stale = false;
                if entry.piece.as_ref() != Some(&piece) {
                    new.extend((!piece.triangles.is_empty()).then_some(key));
                    if entry.piece.replace(piece).is_some_and(|old| !old.triangles.is_empty()) {
                        self.shapes.remove(key);
                    }
                }
            }
        }
        let new: Vec<_> = new.into_iter().filter_map(|key| Some((key, self.entries[&key].piece.as_ref()?))).collect();
        self.shapes.gather(centre, keys, &new);
    }

    /// Where a segment first enters the ground of some built pieces.
    pub(super) fn first_hit(&self, keys: &[PieceKey], from: DVec3, to: DVec3) -> Option<Hit> {
        let mut best = FirstCrossing::new(from, to);
        keys.iter()
            .filter_map(|key| self.entries[key].piece.as_ref())
            .for_each(|piece| piece.offer_near(from, to, &mut best));
        best.hit()
    }

    /// Whether a held piece is missing or stale.
    pub(super) fn is_due(&self, key: &PieceKey) -> bool {
        self.entries[key].piece.is_none() || self.entries[key].is_stale
    }

    pub(super) fn is_stale(&self, key: &PieceKey) -> bool {
        self.entries[key].is_stale
    }

    /// Takes new ground. Tracks must be told next, and then [`Floor::drop_stale`] called.
    pub fn change(&mut self, solid: Arc<dyn Solid>, change: &Change) {
        self.solid = solid;
        for (&key, entry) in &mut self.entries {
            // Where an empty piece is, is not known.
            let is_touched = |piece: &Piece| {
                let (centre, radius) =
                    (piece.origin + piece.low.midpoint(piece.high).as_dvec3(), piece.low.distance(piece.high) / 2.0);
                piece.triangles.is_empty() || change(centre, radius.into())
            };
            if entry.piece.as_ref().is_some_and(is_touched) && !std::mem::replace(&mut entry.is_stale, true) {
                self.stale.push(key);
            }
        }
    }

    /// Removes the old ground that no body has had rebuilt.
    pub fn drop_stale(&mut self) {
        for key in std::mem::take(&mut self.stale) {
            if self.entries.get(&key).is_some_and(|entry| entry.is_stale) {
                self.unbuild(key);
            }
        }
    }

    fn unbuild(&mut self, key: PieceKey) {
        let entry = self.entries.get_mut(&key).expect("the caller found it");
        entry.is_stale = false;
        if entry.piece.take().is_some_and(|piece| !piece.triangles.is_empty()) {
            self.shapes.remove(key);
        }
    }

    /// Frees pieces that nobody has needed for a while, a share of them at a time.
    pub fn tick(&mut self) {
        self.tick += 1;
        for _ in 0..16 + self.released.len() / LINGER as usize {
            let Some((key, tick)) = self.released.pop_front_if(|(_, tick)| *tick + LINGER <= self.tick) else { break };
            if self.entries.get(&key).is_some_and(|entry| entry.users == 0 && entry.released == tick) {
                self.unbuild(key);
                self.entries.remove(&key);
            }
        }
    }
}
