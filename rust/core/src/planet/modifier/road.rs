//! A path laid along the planet's curve, which climbs evenly from each of its points to the next.

use std::f64::consts::PI;

use glam::DVec3;

use super::design::{Flaw, Knot};
use super::index::Index;
use super::stamp::Touch;
use crate::planet::geometry::{Cap, Heights, angle_between};

/// A piece has a say in the height until it is this many times as far as the nearest. Without that, the
/// ground would step wherever another piece becomes the nearest, as it does inside every bend.
const BLEND: f64 = 1.3;
/// Radians. A piece's chord then measures its arc to one part in 100,000.
const LONGEST_PIECE: f64 = 0.02;
/// The fewest pieces for a span that has a handle.
const BEND_PIECES: f64 = 24.0;
/// A road is cut into no more than these for the sake of tight bounds.
const USUAL_PIECES: f64 = 2048.0;
const MOST_CAPS: usize = 64;

/// A short arc of a great circle.
struct Piece {
    start: DVec3,
    chord: DVec3,
    height: f64,
    rise: f64,
    /// The shares of its length between which its grade goes on, so that a straight run is one plane.
    carries: [f64; 2],
}

impl Piece {
    /// The distance on a unit sphere, and the height.
    #[inline]
    fn nearest(&self, direction: DVec3) -> (f64, f64) {
        let share = (direction - self.start).dot(self.chord) / self.chord.length_squared();
        let foot = (self.start + self.chord * share.clamp(0.0, 1.0)).normalize();
        (foot.distance(direction), self.height + self.rise * share.clamp(self.carries[0], self.carries[1]))
    }
}

pub(super) struct Road {
    half_width: f64,
    /// Metres to a radian.
    scale: f64,
    pieces: Index<Piece>,
    /// Those of its points.
    pub heights: Heights,
    /// Together they hold all that it changes.
    pub caps: Vec<Cap>,
}

/// Unit directions from `from` to `to`, both included, about `step` radians apart.
fn trace(from: &Knot, to: &Knot, step: f64) -> Result<Vec<DVec3>, Flaw> {
    let ends = [from.position, to.position].map(DVec3::normalize);
    let angle = angle_between(ends[0], ends[1]);
    if angle > PI - 1e-3 {
        return Err(Flaw::NoShortWay);
    }
    let is_straight = from.after == DVec3::ZERO && to.before == DVec3::ZERO;
    let handles = (from.after.length() / from.position.length() + to.before.length() / to.position.length()).min(3.0);
    let count = ((angle + handles) / step).ceil().max(if is_straight { 1.0 } else { BEND_PIECES });
    let ahead = (ends[1] - ends[0]).reject_from_normalized(ends[0]).normalize_or_zero();
    let at = |t: f64| match is_straight {
        true => ends[0] * (angle * t).cos() + ahead * (angle * t).sin(),
        false => {
            let (rest, span) = (1.0 - t, to.position - from.position);
            from.position + (from.after * rest + (span + to.before) * t) * (3.0 * rest * t) + span * t.powi(3)
        }
    };
    (0..=count as usize).map(|index| at(index as f64 / count).try_normalize().ok_or(Flaw::NoShortWay)).collect()
}

/// Each piece's ends, as a direction and a height above `radius`.
fn cut(knots: &[Knot], radius: f64, reach: f64) -> Result<Vec<[(DVec3, f64); 2]>, Flaw> {
    let span_angle = |pair: &[Knot]| pair[0].position.angle_between(pair[1].position);
    let handles = knots.iter().map(|knot| (knot.before.length() + knot.after.length()) / knot.position.length());
    let total = knots.windows(2).map(span_angle).chain(handles).sum::<f64>();
    // A road that goes round the planet many times gets longer pieces, not more of them.
    let step = (2.0 * reach).min(LONGEST_PIECE).max(total / USUAL_PIECES);
    let mut pieces = Vec::new();
    for pair in knots.windows(2) {
        let line = trace(&pair[0], &pair[1], step)?;
        let lengths = || line.windows(2).map(|ends| angle_between(ends[0], ends[1]));
        let (mut height, rise) =
            (pair[0].position.length() - radius, pair[1].position.length() - pair[0].position.length());
        let grade = rise / lengths().sum::<f64>();
        for (ends, length) in line.windows(2).zip(lengths()).filter(|(_, length)| *length > 1e-13) {
            pieces.push([(ends[0], height), (ends[1], height + grade * length)]);
            height += grade * length;
        }
    }
    if pieces.is_empty() { Err(Flaw::NoLength) } else { Ok(pieces) }
}

impl Road {
    /// `knots` are in the planet's frame. It changes nothing more than `margin` metres from its sides.
    pub(super) fn new(knots: &[Knot], width: f64, margin: f64, radius: f64, scale: f64) -> Result<Road, Flaw> {
        let reach = (width / 2.0 + margin) / scale;
        let ends = cut(knots, radius, reach)?;
        let length_of = |[from, to]: &[(DVec3, f64); 2]| from.0.distance(to.0);
        let (mut behind, total) = (0.0, ends.iter().map(length_of).sum::<f64>());
        let mut pieces = Index::default();
        for (index, piece @ [from, to]) in ends.iter().enumerate() {
            let length = length_of(piece);
            let carries = [-reach.min(behind) / length, 1.0 + reach.min(total - behind - length).max(0.0) / length];
            let piece = Piece { start: from.0, chord: to.0 - from.0, height: from.1, rise: to.1 - from.1, carries };
            pieces.insert(Cap::holding([from.0, to.0]).grown(BLEND * reach), index as u64, piece);
            behind += length;
        }
        let around = |run: &[[(DVec3, f64); 2]]| Cap::holding(run.as_flattened().iter().map(|end| end.0)).grown(reach);
        Ok(Road {
            half_width: width / 2.0,
            scale,
            pieces,
            heights: knots.iter().fold(Heights::EMPTY, |all, knot| all.with(knot.position.length() - radius)),
            caps: ends.chunks(ends.len().div_ceil(MOST_CAPS)).map(around).collect(),
        })
    }

    /// Whether it may change the ground in `cap`. `is_inside` can rule out more, by the cap of a piece.
    pub(super) fn touches(&self, cap: &Cap, reach: f64, is_inside: impl Fn(&Cap) -> bool) -> bool {
        self.pieces.any(cap, |piece| is_inside(&Cap::holding([piece.start, piece.start + piece.chord]).grown(reach)))
    }

    /// At the axis of `around`, unless the road is too far from all of that to matter. `near` is scratch.
    #[inline]
    pub(super) fn touch(&self, around: &Cap, near: &mut Vec<(f64, f64)>) -> Option<Touch> {
        near.clear();
        self.pieces.for_each(around, |piece| near.push(piece.nearest(around.axis)));
        let least = near.iter().map(|(chord, _)| *chord).reduce(f64::min)?;
        let (mut sum, mut weights) = (0.0, 0.0);
        for (chord, height) in near {
            let weight = (BLEND * least + 1e-15 - *chord).max(0.0).powi(2);
            (sum, weights) = (sum + *height * weight, weights + weight);
        }
        let outside = 2.0 * (least / 2.0).min(1.0).asin() * self.scale - self.half_width;
        Some(Touch { outside, height: (sum / weights).clamp(self.heights.low, self.heights.high) })
    }

    /// Holds the heights of the touches in `cap`.
    pub(super) fn heights_in(&self, cap: &Cap) -> Heights {
        let mut all = Heights::EMPTY;
        self.pieces.for_each(cap, |piece| {
            let (middle, swing) = (piece.nearest(cap.axis).1, cap.angle * piece.rise.abs() / piece.chord.length());
            all = all.with(middle - swing).with(middle + swing);
        });
        let [low, high] = [all.low, all.high].map(|height| height.clamp(self.heights.low, self.heights.high));
        Heights { low, high }
    }
}
