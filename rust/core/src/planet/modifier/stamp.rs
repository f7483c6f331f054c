//! One stamp or road in its place on a planet, and what it does to the ground.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec4};

use super::design::{Design, Finish, Flaw, Form, Knot, MOST_KNOTS};
use super::pad::{Pad, level_right};
use super::road::Road;
use crate::planet::geometry::{Cap, Heights, possible_heights};

/// What a shape says of one direction.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// Metres from its edge, negative inside.
    pub outside: f64,
    /// What it levels to, or adds.
    pub height: f64,
}

/// What stamps do at one place, whatever ground is there.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Effect {
    /// A height becomes itself times `kept`, plus `added`.
    pub kept: f64,
    pub added: f64,
    /// The largest share that any stamp has in the height.
    pub cover: f32,
    /// Premultiplied by its alpha.
    pub tint: Vec4,
}

impl Effect {
    pub(super) const NONE: Effect = Effect { kept: 1.0, added: 0.0, cover: 0.0, tint: Vec4::ZERO };

    #[inline]
    pub(super) fn on(&self, height: f64, radius: f64) -> f64 {
        let (lowest, highest) = possible_heights(radius).into_inner();
        if *self == Effect::NONE { height } else { (height * self.kept + self.added).clamp(lowest, highest) }
    }
}

enum Shape {
    Pad(Pad),
    Road(Road),
}

pub(super) struct Stamp {
    pub design: Arc<Design>,
    /// From the design's frame to the planet's.
    pub pose: DAffine3,
    /// The planet's.
    pub radius: f64,
    /// Holds all that it changes.
    pub cap: Cap,
    shape: Shape,
    /// Metres to a radian, at its height.
    scale: f64,
    /// Metres across its narrowest part.
    breadth: f64,
}

/// 1 up to the edge and 0 from `falloff` beyond it, with no crease at either.
#[inline]
fn ease(outside: f64, falloff: f64) -> f64 {
    if outside <= 0.0 {
        return 1.0;
    }
    let left = (1.0 - outside / falloff).max(0.0);
    left * left * (3.0 - 2.0 * left)
}

fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

/// The distance from the centre, if ground can be there.
fn distance_of(point: DVec3, radius: f64) -> Result<f64, Flaw> {
    require(point.is_finite(), Flaw::Unplaceable)?;
    // A new node is near its parent's origin, and a pit to the centre is not what was meant.
    let is_possible = possible_heights(radius).contains(&(point.length() - radius));
    require(is_possible && point.length() > 0.2 * radius, Flaw::OffTheGround)?;
    Ok(point.length())
}

impl Finish {
    fn margin(&self) -> f64 {
        if self.tint.w > 0.0 { self.falloff.max(self.tint_falloff) } else { self.falloff }
    }
}

impl Stamp {
    pub(super) fn new(design: Arc<Design>, pose: DAffine3, radius: f64) -> Result<Stamp, Flaw> {
        require(pose.is_finite(), Flaw::Unplaceable)?;
        let margin = design.finish.margin();
        let (shape, cap, scale, breadth) = match &design.form {
            Form::Pad { outline, relief } => {
                let (distance, breadth) =
                    (distance_of(pose.translation, radius)?, 2.0 * outline.half_size().min_element());
                let (up, angle) = (pose.translation / distance, (outline.reach() + margin) / distance);
                require(breadth > 0.0, Flaw::NoArea)?;
                require(angle <= FRAC_PI_2, Flaw::TooWide)?;
                let right = level_right(&pose, up).ok_or(Flaw::Unplaceable)?;
                let pad =
                    Pad { outline: *outline, relief: relief.clone(), up, right, distance, height: distance - radius };
                (Shape::Pad(pad), Cap { axis: up, angle }, distance, breadth)
            }
            Form::Road { width, knots } => {
                require(knots.len() >= 2, Flaw::NoLength)?;
                require(knots.len() <= MOST_KNOTS, Flaw::TooManyKnots)?;
                require(*width > 0.0, Flaw::NoArea)?;
                let (mut placed, mut scale) = (Vec::with_capacity(knots.len()), 0.0);
                for knot in knots {
                    let [before, after] = [knot.before, knot.after].map(|handle| pose.transform_vector3(handle));
                    let position = pose.transform_point3(knot.position);
                    require(before.is_finite() && after.is_finite(), Flaw::Unplaceable)?;
                    scale += distance_of(position, radius)? / knots.len() as f64;
                    placed.push(Knot { position, before, after });
                }
                require((width / 2.0 + margin) / scale <= FRAC_PI_2, Flaw::TooWide)?;
                let road = Road::new(&placed, *width, margin, radius, scale)?;
                let widest = road.caps.iter().map(|cap| cap.angle).fold(0.0, f64::max);
                let cap = Cap::holding(road.caps.iter().map(|cap| cap.axis)).grown(widest);
                (Shape::Road(road), cap, scale, *width)
            }
        };
        Ok(Stamp { design, pose, radius, cap, shape, scale, breadth })
    }

    pub(super) fn is_made_of(&self, design: &Arc<Design>, pose: &DAffine3, radius: f64) -> bool {
        (&self.design, &self.pose, self.radius) == (design, pose, radius)
    }

    /// They hold all that it changes, and for a road far less else than `cap` does.
    pub(super) fn caps(&self) -> &[Cap] {
        match &self.shape {
            Shape::Pad(_) => std::slice::from_ref(&self.cap),
            Shape::Road(road) => &road.caps,
        }
    }

    /// Whether it may change the part of `cap` that `is_inside` picks out. `cap` touches its own.
    pub(super) fn touches(&self, cap: &Cap, is_inside: impl Fn(&Cap) -> bool) -> bool {
        match &self.shape {
            Shape::Pad(_) => is_inside(&self.cap),
            Shape::Road(road) => {
                road.touches(cap, (self.breadth / 2.0 + self.design.finish.margin()) / self.scale, is_inside)
            }
        }
    }

    pub(super) fn adds(&self) -> bool {
        matches!(self.shape, Shape::Pad(Pad { relief: Some(_), .. }))
    }

    /// The largest height, up or down, that it levels to or adds.
    pub(super) fn extent(&self) -> f64 {
        let Heights { low, high } = match &self.shape {
            Shape::Pad(pad) => pad.heights_around(pad.touch(pad.up), f64::from(f32::MAX)),
            Shape::Road(road) => road.heights,
        };
        high.max(-low)
    }

    #[inline]
    pub(super) fn touch(&self, around: &Cap, scratch: &mut Vec<(f64, f64)>) -> Option<Touch> {
        if around.axis.distance_squared(self.cap.axis) > (around.angle + self.cap.angle).powi(2) {
            return None;
        }
        match &self.shape {
            Shape::Pad(pad) => Some(pad.touch(around.axis)),
            Shape::Road(road) => road.touch(around, scratch),
        }
    }

    /// Adds its own work to `effect`. The tint is averaged over `texel`, so a road fades with distance
    /// and does not break into dots. The height is that of the texel's axis.
    #[inline]
    pub(super) fn apply(&self, texel: &Cap, effect: &mut Effect, scratch: &mut Vec<(f64, f64)>) {
        let Some(Touch { outside, height }) = self.touch(texel, scratch) else { return };
        let Finish { falloff, tint, tint_falloff, .. } = self.design.finish;
        let share = ease(outside, falloff);
        let kept = if self.adds() { 1.0 } else { 1.0 - share };
        (effect.kept, effect.added) = (effect.kept * kept, effect.added * kept + height * share);
        effect.cover = effect.cover.max(share as f32);
        if tint.w > 0.0 {
            let width = 2.0 * texel.angle * self.scale;
            let fade = tint_falloff.max(width);
            let cover = ease(outside + (fade - tint_falloff) / 2.0, fade) * (self.breadth / width).min(1.0);
            effect.tint = effect.tint.lerp(tint.with_w(1.0), tint.w * cover as f32);
        }
    }

    /// What holds the heights in `cap` after it, given what held them before.
    pub(super) fn bound(&self, cap: &Cap, before: Heights, scratch: &mut Vec<(f64, f64)>) -> Heights {
        let Some(middle) = self.touch(cap, scratch) else { return before };
        // A pad's chart stretches with the angle from its middle, by a half at a quarter turn.
        let is_on_chart = cap.angle < 0.2;
        let metres = if is_on_chart { 2.1 * cap.angle * self.scale } else { f64::from(f32::MAX) };
        let own = match &self.shape {
            Shape::Pad(pad) => pad.heights_around(middle, metres),
            Shape::Road(road) => road.heights_in(cap),
        };
        [metres, -metres].into_iter().fold(Heights::EMPTY, |all, aside| {
            let share = ease(middle.outside + aside, self.design.finish.falloff);
            let kept = if self.adds() { 1.0 } else { 1.0 - share };
            all.with(before.low * kept + own.low * share).with(before.high * kept + own.high * share)
        })
    }
}
