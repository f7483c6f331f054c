//! The commands that a log holds.
//!
//! Their fields, in order, are the save format and what the content hash is taken of: see docs/saves.md.

use glam::{DAffine3, DMat3, DQuat, DVec3, I64Vec3, Quat};
use serde::{Deserialize, Serialize};

use super::extent::Extent;
use crate::Error;

/// The farthest that one edit may reach from its centre, in metres.
pub const MOST_REACH: f64 = 500_000.0;
const LEAST_RADIUS: f64 = 0.001;
const FARTHEST: f64 = 2e9;
/// Places are whole numbers of these, which compress well and add up exactly.
const TICKS_PER_METRE: f64 = 4096.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Sphere {
        radius: f32,
    },
    Box {
        half_size: [f32; 3],
    },
    /// Along Y. `half_length` is that of the straight part.
    Capsule {
        radius: f32,
        half_length: f32,
    },
}

impl Shape {
    /// Every shape is what lies within some distance of a box. These are the box's half size, and that distance.
    pub(super) fn core_and_rounding(self) -> (DVec3, f64) {
        match self {
            Shape::Sphere { radius } => (DVec3::ZERO, radius.into()),
            Shape::Box { half_size } => (half_size.map(f64::from).into(), 0.0),
            Shape::Capsule { radius, half_length } => (DVec3::Y * f64::from(half_length), radius.into()),
        }
    }

    /// Half of its least width.
    pub fn least_radius(self) -> f64 {
        let (core, rounding) = self.core_and_rounding();
        core.min_element() + rounding
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    Add,
    Remove,
    Smooth,
    /// Toward the plane through the edit's centre, across its Y.
    Flatten,
    Paint,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brush {
    pub shape: Shape,
    pub mode: Mode,
    /// The share of the way that smoothing or flattening goes.
    pub strength: f32,
    /// Metres over which what is added or removed is rounded into the ground.
    pub blend: f32,
    pub material: i32,
    /// sRGB. Without one, what is added or painted has the ground's own colour.
    pub color: Option<[u8; 3]>,
}

impl Brush {
    pub fn sphere(mode: Mode, radius: f32) -> Brush {
        Brush { shape: Shape::Sphere { radius }, mode, strength: 1.0, blend: 0.0, material: 0, color: None }
    }

    pub fn gives_matter(&self) -> bool {
        matches!(self.mode, Mode::Add | Mode::Paint)
    }
}

/// A brush, put somewhere.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub(super) brush: Brush,
    /// A unit quaternion: x, y, z, w.
    pub(super) turn: [f32; 4],
    /// In ticks.
    pub(super) centre: [i64; 3],
    /// In ticks, from the centre back to where the brush was dragged from.
    pub(super) sweep: [i64; 3],
}

impl Edit {
    pub fn at(brush: Brush, centre: DVec3) -> Result<Edit, Error> {
        Edit::swept(brush, centre, &DAffine3::from_translation(centre))
    }

    /// The brush dragged from `from` to the rigid pose `to`.
    pub fn swept(brush: Brush, from: DVec3, to: &DAffine3) -> Result<Edit, Error> {
        if !to.is_finite() || !from.is_finite() {
            return Err(Error::invalid_argument("its place is not finite (NaN or infinite)"));
        }
        let in_ticks = |point: DVec3| (point.clamp_length_max(2.0 * FARTHEST) * TICKS_PER_METRE).round().as_i64vec3();
        let looks_alike_turned = matches!(brush.shape, Shape::Sphere { .. }) && brush.mode != Mode::Flatten;
        let turn = if looks_alike_turned { DQuat::IDENTITY } else { DQuat::from_mat3(&to.matrix3).normalize() };
        let centre = in_ticks(to.translation);
        // Adding zero turns -0 into 0, which would hash differently.
        let turn = turn.as_quat().to_array().map(|part| part + 0.0);
        let edit = Edit { brush, turn, centre: centre.into(), sweep: (in_ticks(from) - centre).into() };
        edit.check().map(|()| edit)
    }

    /// All else here may assume that an edit has passed this.
    fn check(&self) -> Result<(), Error> {
        let (core, rounding) = self.brush.shape.core_and_rounding();
        if !(core + rounding + f64::from(self.brush.blend) + f64::from(self.brush.strength)).is_finite() {
            Err(Error::invalid_argument("its size is not finite (NaN or infinite)"))
        } else if self.brush.shape.least_radius() < LEAST_RADIUS || core.min_element() < 0.0 {
            Err(Error::invalid_argument(format!("it has no size: its radius must be at least {LEAST_RADIUS} m")))
        } else if !(0.0..=1.0).contains(&self.brush.strength) || self.brush.blend < 0.0 {
            Err(Error::invalid_argument("its strength must be from 0 to 1, and its blend not negative"))
        } else if !self.turn.iter().all(|part| part.abs() <= 1.0) || !Quat::from_array(self.turn).is_normalized() {
            Err(Error::invalid_argument("its rotation is not one"))
        } else if self.centre().length() > FARTHEST {
            Err(Error::limit_exceeded(format!("it is past the limit of {FARTHEST:e} m from the terrain's origin")))
        } else if self.reach() > MOST_REACH {
            Err(Error::limit_exceeded(format!(
                "it is too large: it reaches {:.4e} m, and the size limit is {MOST_REACH} m",
                self.reach()
            )))
        } else {
            Ok(())
        }
    }

    pub fn brush(&self) -> &Brush {
        &self.brush
    }

    pub fn centre(&self) -> DVec3 {
        I64Vec3::from(self.centre).as_dvec3() / TICKS_PER_METRE
    }

    pub fn sweep(&self) -> DVec3 {
        I64Vec3::from(self.sweep).as_dvec3() / TICKS_PER_METRE
    }

    pub fn rotation(&self) -> DMat3 {
        DMat3::from_quat(Quat::from_array(self.turn).as_dquat().normalize())
    }

    /// No ground farther than this from the centre is moved.
    pub fn reach(&self) -> f64 {
        let (core, rounding) = self.brush.shape.core_and_rounding();
        core.length() + rounding + f64::from(self.brush.blend) + self.sweep().length()
    }

    /// Holds all ground that it can move.
    pub fn extent(&self) -> Extent {
        let ((core, rounding), rotation) = (self.brush.shape.core_and_rounding(), self.rotation());
        let (rounding, half) = (rounding + f64::from(self.brush.blend), rotation.abs() * core);
        let [to, from] = [self.centre(), self.centre() + self.sweep()];
        let mut extent = Extent::between(to.min(from) - half, to.max(from) + half);
        let along = (-to.dot(from - to) / from.distance_squared(to).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        extent.low.w = extent.low.w.max(to.lerp(from, along).length() - core.length());
        extent.high.w = extent.high.w.min(to.length().max(from.length()) + core.length());
        extent.grown(rounding)
    }

    /// Metres beyond [`Edit::extent`] in which it changes distances, so that coarse meshes find its surface too.
    pub(super) fn halo(&self) -> f64 {
        if matches!(self.brush.mode, Mode::Add | Mode::Remove) { self.brush.shape.least_radius() / 2.0 } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Sculpt(Edit),
    /// Removes one instance of a scatter layer.
    Uproot {
        layer: u32,
        id: u64,
    },
}

impl Command {
    /// For one that came from a file or a peer.
    pub fn check(&self) -> Result<(), Error> {
        self.edit().map_or(Ok(()), Edit::check)
    }

    pub fn edit(&self) -> Option<&Edit> {
        match self {
            Command::Sculpt(edit) => Some(edit),
            Command::Uproot { .. } => None,
        }
    }
}
