//! A disc or a rectangle, which levels the ground or adds a picture to it.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, USizeVec2};

use super::stamp::Touch;
use crate::planet::geometry::{Heights, angle_between};

/// Metres along the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outline {
    Disc { radius: f64 },
    Rectangle { size: DVec2 },
}

impl Outline {
    pub fn half_size(self) -> DVec2 {
        match self {
            Outline::Disc { radius } => DVec2::splat(radius),
            Outline::Rectangle { size } => size / 2.0,
        }
    }

    /// From its middle to its farthest point.
    pub fn reach(self) -> f64 {
        if let Outline::Disc { radius } = self { radius } else { self.half_size().length() }
    }

    /// A closed line `margin` metres outside it, at its own height, were it at `pose` on a planet.
    pub fn ring(self, pose: &DAffine3, margin: f64) -> Vec<DVec3> {
        let (distance, up) = (pose.translation.length(), pose.translation.normalize_or_zero());
        let Some(right) = level_right(pose, up).filter(|_| distance > 0.0) else { return Vec::new() };
        let (corner, rounding) = match self {
            Outline::Disc { radius } => (DVec2::ZERO, radius + margin),
            Outline::Rectangle { .. } => (self.half_size(), margin),
        };
        let quarters = (0..4).flat_map(|quarter| (0..=12).map(move |step| (quarter, step))).chain([(0, 0)]);
        let point = |(quarter, step): (i32, i32)| {
            let toward = |share: f64| DVec2::from_angle((f64::from(quarter) + share) * FRAC_PI_2);
            let at = corner * toward(0.5).signum() + toward(f64::from(step) / 12.0) * rounding;
            let (sine, cosine) = (at.length() / distance).sin_cos();
            (up * cosine + (right * at.x + right.cross(up) * at.y).normalize_or_zero() * sine) * distance
        };
        quarters.map(point).collect()
    }

    /// Negative inside.
    #[inline]
    fn distance_to(self, at: DVec2) -> f64 {
        if let Outline::Disc { radius } = self {
            return at.length() - radius;
        }
        let beyond = at.abs() - self.half_size();
        beyond.max(DVec2::ZERO).length() + beyond.max_element().min(0.0)
    }
}

/// A pose's +X, made level. One that is not upright may have X or Z along the vertical, but not both.
pub(super) fn level_right(pose: &DAffine3, up: DVec3) -> Option<DVec3> {
    let [x, z] = [pose.x_axis, pose.z_axis].map(DVec3::normalize_or_zero);
    let by_x = x - up * x.dot(up);
    if by_x.length() > 0.1 { by_x } else { up.cross(z) }.try_normalize()
}

/// One channel of an image, row by row.
#[derive(Debug)]
pub struct Picture {
    values: Vec<f32>,
    size: USizeVec2,
    range: Heights,
    /// The most that a value differs from the one beside or below it.
    step: f64,
}

impl Picture {
    /// `None` if it is empty, or a value is not finite.
    pub fn new(values: Vec<f32>, width: usize) -> Option<Picture> {
        let size = USizeVec2::new(width, values.len().checked_div(width).filter(|&rows| rows > 0)?);
        values.iter().all(|value| value.is_finite()).then_some(())?;
        let range = values.iter().fold(Heights::EMPTY, |range, &value| range.with(value.into()));
        let across = values.chunks(width).flat_map(|row| row.iter().zip(&row[1..]));
        let pairs = across.chain(values.iter().zip(&values[width..]));
        let step = pairs.map(|(&a, &b)| (f64::from(a) - f64::from(b)).abs()).fold(0.0, f64::max);
        Some(Picture { values, size, range, step })
    }

    /// `share` is from 0 to 1 across the picture. Its border goes on outside that.
    #[inline]
    fn at(&self, share: DVec2) -> f64 {
        let last = self.size - 1;
        let place = (share * self.size.as_dvec2() - 0.5).max(DVec2::ZERO).min(last.as_dvec2());
        let first = place.as_usizevec2();
        let (next, within) = ((first + 1).min(last), place - first.as_dvec2());
        let [above, below] = [first.y, next.y].map(|y| {
            let [left, right] = [first.x, next.x].map(|x| f64::from(self.values[y * self.size.x + x]));
            left + (right - left) * within.x
        });
        above + (below - above) * within.y
    }
}

/// A picture, and the metres that its 0 and its 1 add.
#[derive(Clone, Debug)]
pub struct Relief {
    pub picture: Arc<Picture>,
    pub black: f64,
    pub white: f64,
}

impl PartialEq for Relief {
    fn eq(&self, other: &Relief) -> bool {
        Arc::ptr_eq(&self.picture, &other.picture) && (self.black, self.white) == (other.black, other.white)
    }
}

impl Relief {
    fn metres(&self, value: f64) -> f64 {
        self.black + (self.white - self.black) * value
    }
}

/// It is laid out by distance and bearing from its middle, so its sizes are true along the ground.
pub(super) struct Pad {
    pub outline: Outline,
    pub relief: Option<Relief>,
    pub up: DVec3,
    /// Its own +X, made level.
    pub right: DVec3,
    /// From the planet's centre.
    pub distance: f64,
    /// Above the planet's radius.
    pub height: f64,
}

impl Pad {
    /// Its own x and z.
    #[inline]
    fn chart(&self, direction: DVec3) -> DVec2 {
        let bearing = DVec2::new(direction.dot(self.right), direction.dot(self.right.cross(self.up)));
        bearing.normalize_or(DVec2::X) * angle_between(direction, self.up) * self.distance
    }

    #[inline]
    pub(super) fn touch(&self, direction: DVec3) -> Touch {
        let at = self.chart(direction);
        let added = |relief: &Relief| relief.metres(relief.picture.at(at / self.outline.half_size() / 2.0 + 0.5));
        Touch { outside: self.outline.distance_to(at), height: self.relief.as_ref().map_or(self.height, added) }
    }

    /// Holds the heights of the touches within `metres` of `middle`, on the chart.
    pub(super) fn heights_around(&self, middle: Touch, metres: f64) -> Heights {
        let Some(relief) = &self.relief else { return Heights::EMPTY.with(self.height) };
        let Picture { size, range, step, .. } = *relief.picture;
        let pixels = metres * (size.as_dvec2() / self.outline.half_size() / 2.0).length();
        let swing = pixels * step * (relief.white - relief.black).abs();
        let all = Heights::EMPTY.with(relief.metres(range.low)).with(relief.metres(range.high));
        Heights { low: all.low.max(middle.height - swing), high: all.high.min(middle.height + swing) }
    }
}
