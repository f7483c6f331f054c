//! What one edit does to distances.
//!
//! The result at a point depends on the point and its distance so far alone, to the last bit. An edit
//! changes nothing beyond a band around its shape, so that it stays local.

use std::sync::Arc;

use fearless_simd::dispatch;
use glam::{DMat3, DVec3};

use super::batch::{Batch, GROUP, Group, Mark, Samples};
use super::command::{Edit, Mode, Shape};
use super::extent::{Extent, Zone};
use super::smoothing::Blur;
use crate::sdf::Span;
use crate::simd;

/// Halvings in the search for the nearest place along a sweep.
const HALVINGS: i32 = 16;

#[derive(Clone, Copy)]
enum Form {
    /// Around a segment, given from the centre.
    Rod {
        start: DVec3,
        arm: DVec3,
        per_square: f64,
    },
    /// Around a box, in the brush's own frame like the sweep.
    Block {
        core: DVec3,
    },
    SweptBlock {
        core: DVec3,
        sweep: DVec3,
    },
}

pub(super) struct Tool {
    mode: Mode,
    place: u32,
    centre: DVec3,
    /// Into the brush's own frame.
    unturn: DMat3,
    form: Form,
    rounding: f64,
    /// It acts where the distance to its shape is less than this.
    band: f64,
    extent: Extent,
    blend: f32,
    strength: f32,
    /// The depth in the shape at which easing is at full strength.
    feather: f32,
    /// Distances are clamped to this before easing, as they mean little far from the ground.
    limit: f32,
    /// What a smoothing eases toward.
    blur: Option<Arc<Blur>>,
}

#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

#[inline(always)]
fn within(value: f32, low: f32, high: f32) -> f32 {
    lesser(if value < low { low } else { value }, high)
}

#[inline(always)]
fn box_distance(point: DVec3, core: DVec3) -> f64 {
    let beyond = point.abs() - core;
    beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
}

#[inline(always)]
fn rod_distance(point: DVec3, arm: DVec3, per_square: f64) -> f64 {
    (point - arm * (point.dot(arm) * per_square).clamp(0.0, 1.0)).length()
}

/// The distance to a box is convex along a line, so its least is where the slope changes sign.
#[inline(always)]
fn swept_box_distance(point: DVec3, core: DVec3, sweep: DVec3) -> f64 {
    let (mut share, mut step) = (0.5, 0.25);
    for _ in 0..HALVINGS {
        let at = point - sweep * share;
        let beyond = at.abs() - core;
        // Inside, only the nearest face counts.
        let outward = (beyond - (beyond.max_element() - 1e-9).min(0.0)).max(DVec3::ZERO);
        share += step * outward.copysign(at).dot(sweep).signum();
        step *= 0.5;
    }
    box_distance(point - sweep * share, core)
}

impl Tool {
    /// `margin` widens the band by as much as the finest mesh needs.
    pub(super) fn new(edit: &Edit, place: usize, margin: f64, blur: Option<Arc<Blur>>) -> Tool {
        let (brush, rotation, sweep) = (edit.brush, edit.rotation(), edit.sweep());
        let (core, rounding) = brush.shape.core_and_rounding();
        let rod = |start, arm: DVec3| Form::Rod { start, arm, per_square: arm.length_squared().max(1e-30).recip() };
        let form = match (brush.shape, sweep == DVec3::ZERO) {
            (Shape::Sphere { .. }, _) => rod(DVec3::ZERO, sweep),
            (Shape::Capsule { .. }, true) => rod(rotation * -core, rotation * core * 2.0),
            (Shape::Box { .. }, true) => Form::Block { core },
            (_, false) => Form::SweptBlock { core, sweep: rotation.transpose() * sweep },
        };
        let band = match brush.mode {
            Mode::Add | Mode::Remove => edit.halo() + f64::from(brush.blend) + margin,
            _ => 0.0,
        };
        Tool {
            mode: brush.mode,
            place: place as u32,
            centre: edit.centre(),
            unturn: rotation.transpose(),
            form,
            rounding,
            band,
            extent: edit.extent().grown(edit.halo() + margin),
            blend: brush.blend,
            strength: brush.strength,
            feather: (brush.shape.least_radius() / 2.0) as f32,
            limit: blur.as_ref().map_or((edit.reach() + margin) as f32, |blur| blur.limit()),
            blur,
        }
    }

    /// From the shape, negative inside.
    #[inline(always)]
    pub(super) fn distance(&self, point: DVec3) -> f64 {
        self.distance_as(self.form, point)
    }

    #[inline(always)]
    fn distance_as(&self, form: Form, point: DVec3) -> f64 {
        let offset = point - self.centre;
        let to_core = match form {
            Form::Rod { start, arm, per_square } => rod_distance(offset - start, arm, per_square),
            Form::Block { core } => box_distance(self.unturn * offset, core),
            Form::SweptBlock { core, sweep } => swept_box_distance(self.unturn * offset, core, sweep),
        };
        to_core - self.rounding
    }

    /// The distances from the shape within `radius` of `centre`, with room for rounding.
    #[inline(always)]
    fn distances_about(&self, centre: DVec3, radius: f64) -> (f64, f64) {
        let sweep = if let Form::SweptBlock { sweep, .. } = self.form { sweep.length() } else { 0.0 };
        let distance = self.distance(centre);
        let radius = radius * 1.001 + 1e-6 * (distance.abs() + self.band) + sweep * 0.5f64.powi(HALVINGS - 1);
        (distance - radius, distance + radius)
    }

    /// The lesser of two distances, rounded over the blend.
    #[inline(always)]
    fn union(&self, a: f32, b: f32) -> f32 {
        let overlap = -lesser((a - b).abs() - self.blend, 0.0);
        lesser(a, b) - overlap * overlap * (0.25 / self.blend.max(1e-20))
    }

    /// `ground` moved toward `goal`, as far as the distance from the shape allows.
    #[inline(always)]
    fn eased(&self, ground: f32, goal: f32, from_shape: f32) -> f32 {
        let depth = within(-from_shape / self.feather, 0.0, 1.0);
        let share = self.strength * depth * depth * (3.0 - 2.0 * depth);
        within(ground, -self.limit, self.limit) * (1.0 - share) + goal * share
    }

    #[inline(always)]
    fn over_plane(&self, point: DVec3) -> f32 {
        self.unturn.row(1).dot(point - self.centre) as f32
    }

    pub(super) fn apply(&self, batch: &Batch, samples: &mut Samples) {
        let (distances, marks) = (samples.distances.as_chunks_mut().0, samples.marks.as_chunks_mut().0);
        dispatch!(simd::level(), _ => for ((group, distances), marks) in batch.groups.iter().zip(distances).zip(marks) {
            if self.extent.touches(&group.extent) {
                self.apply_to(group, distances, marks);
            }
        });
    }

    /// As [`Tool::apply`], but skips the groups in which earlier edits have outdone it. `spans` bound each group's distances.
    pub(super) fn apply_sparingly(&self, batch: &Batch, samples: &mut Samples, spans: &mut [Span]) {
        let (distances, marks) = (samples.distances.as_chunks_mut().0, samples.marks.as_chunks_mut().0);
        dispatch!(simd::level(), _ => for (index, group) in batch.groups.iter().enumerate() {
            if self.extent.touches(&group.extent) && !self.is_outdone(group, spans[index]) {
                self.apply_to(group, &mut distances[index], &mut marks[index]);
                let ends = (f32::INFINITY, f32::INFINITY);
                let (low, high) = distances[index].iter().fold(ends, |ends, &at| (lesser(ends.0, at), lesser(ends.1, -at)));
                spans[index] = Span { low: low.into(), high: (-high).into() };
            }
        });
    }

    #[inline(always)]
    fn is_outdone(&self, group: &Group, span: Span) -> bool {
        let nearest = self.distances_about(group.centre, group.radius).0;
        nearest >= self.band
            || match self.mode {
                Mode::Add => nearest - f64::from(self.blend) > span.high,
                Mode::Remove => nearest - f64::from(self.blend) > -span.low,
                _ => false,
            }
    }

    #[inline(always)]
    fn apply_to(&self, group: &Group, distances: &mut [f32; GROUP], marks: &mut [Mark; GROUP]) {
        let point = |index: usize| DVec3::new(group.axes[0][index], group.axes[1][index], group.axes[2][index]);
        let mut shape = [0.0; GROUP];
        // A loop for each form, with no branch in it, so that it is vectorised.
        macro_rules! measure {
            ($($form:pat),*) => {
                match self.form {
                    $(form @ $form => for index in 0..GROUP {
                        shape[index] = self.distance_as(form, point(index)) as f32;
                    })*
                }
            };
        }
        measure!(Form::Rod { .. }, Form::Block { .. }, Form::SweptBlock { .. });
        let band = self.band as f32;
        macro_rules! reshape {
            (|$index:ident, $ground:ident| $after:expr) => {
                for $index in 0..GROUP {
                    let $ground = distances[$index];
                    distances[$index] = if shape[$index] < band { $after } else { $ground };
                    marks[$index] = marks[$index].moved(distances[$index] != $ground);
                }
            };
        }
        match (self.mode, &self.blur) {
            (Mode::Remove, _) => reshape!(|index, ground| -self.union(-ground, shape[index])),
            (Mode::Add, _) => {
                // Rock that was there stays what it is, or a little gold would turn a hill to gold.
                for index in 0..GROUP {
                    let is_nearest = (shape[index] < band) & (shape[index] < distances[index] + self.blend);
                    marks[index] = marks[index].given(is_nearest & (distances[index] >= 0.0), self.place);
                }
                reshape!(|index, ground| self.union(ground, shape[index]));
            }
            (Mode::Paint, _) => {
                (0..GROUP).for_each(|index| marks[index] = marks[index].given(shape[index] < 0.0, self.place))
            }
            (_, Some(blur)) => reshape!(|index, ground| self.eased(ground, blur.at(point(index)), shape[index])),
            (_, None) => reshape!(|index, ground| self.eased(ground, self.over_plane(point(index)), shape[index])),
        }
    }

    /// Whether it can change anything within `radius` of `centre`.
    pub(super) fn reaches(&self, centre: DVec3, radius: f64) -> bool {
        self.distances_about(centre, radius).0 < self.band
    }

    /// Bounds the distances within `radius` of `centre` after the edit, from their bounds before it.
    pub(super) fn span(&self, before: Span, centre: DVec3, radius: f64) -> Span {
        let (nearest, farthest) = self.distances_about(centre, radius);
        if nearest >= self.band || self.mode == Mode::Paint {
            return before;
        }
        let [low, high, near, far] = [before.low, before.high, nearest, farthest].map(|value| value as f32);
        let (low, high) = match self.mode {
            Mode::Add => (self.union(low, near), self.union(high, far)),
            Mode::Remove => (-self.union(-low, far), -self.union(-high, near)),
            _ => {
                let (goal, slope) =
                    self.blur.as_ref().map_or((self.over_plane(centre), 1.0), |blur| (blur.at(centre), blur.slope()));
                let leeway = slope * radius as f32 * 1.001 + 1e-6 * self.limit;
                let [lows, highs] = [(low, goal - leeway), (high, goal + leeway)]
                    .map(|(ground, goal)| [near, far].map(|from_shape| self.eased(ground, goal, from_shape)));
                (lows[0].min(lows[1]), highs[0].max(highs[1]))
            }
        };
        let after = Span { low: low.into(), high: high.into() };
        if farthest < self.band {
            after
        } else {
            Span { low: after.low.min(before.low), high: after.high.max(before.high) }
        }
    }
}
