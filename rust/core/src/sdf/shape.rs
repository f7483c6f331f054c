//! Simple solids.

use fearless_simd::dispatch;
use glam::{DAffine3, DVec2, DVec3};

use super::{Field, Grid, Matter, Nature, Span, downcast, require};
use crate::math::Region;
use crate::{Error, simd};

/// Each is centred on the origin, with its axis along y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Sphere {
        radius: f64,
    },
    Box {
        size: DVec3,
    },
    /// The height includes the caps.
    Capsule {
        radius: f64,
        height: f64,
    },
    /// A tube of radius `tube` about a circle of radius `ring`.
    Torus {
        ring: f64,
        tube: f64,
    },
    /// Solid below y = 0.
    Plane,
}

impl Form {
    #[inline(always)]
    pub fn distance(&self, point: DVec3) -> f64 {
        match *self {
            Form::Sphere { radius } => point.length() - radius,
            Form::Box { size } => {
                let beyond = point.abs() - size / 2.0;
                beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
            }
            Form::Capsule { radius, height } => {
                point.with_y((point.y.abs() - (height / 2.0 - radius).max(0.0)).max(0.0)).length() - radius
            }
            Form::Torus { ring, tube } => DVec2::new(point.with_y(0.0).length() - ring, point.y).length() - tube,
            Form::Plane => point.y,
        }
    }

    pub(super) fn span(&self, region: &Region) -> Span {
        let [least, most] = region.magnitudes();
        match *self {
            Form::Plane => Span { low: region.low.y, high: region.high.y },
            Form::Torus { ring, tube } => {
                let [inner, outer] = [least, most].map(|corner| corner.with_y(0.0).length() - ring);
                let low = DVec2::new(inner.max(-outer).max(0.0), least.y).length() - tube;
                Span { low, high: DVec2::new(outer.max(-inner), most.y).length() - tube }
            }
            // These only grow with each coordinate's magnitude.
            _ => Span { low: self.distance(least), high: self.distance(most) },
        }
    }

    fn lengths(&self) -> DVec3 {
        match *self {
            Form::Sphere { radius } => DVec3::splat(radius),
            Form::Box { size } => size,
            Form::Capsule { radius: a, height: b } | Form::Torus { ring: a, tube: b } => DVec3::new(a, b, 0.0),
            Form::Plane => DVec3::ZERO,
        }
    }
}

/// A form, placed. Its distance is exact unless it is scaled unevenly.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    form: Form,
    into_form: DAffine3,
    /// Brings the form's distances to metres, or less.
    scale: f64,
    matter: Matter,
}

impl Shape {
    pub fn new(form: Form, pose: DAffine3, matter: Matter) -> Result<Shape, Error> {
        let is_sized = form.lengths().to_array().iter().all(|length| (0.0..=1e9).contains(length));
        require(is_sized, "a shape's sizes must be from 0 to 1e9 m")?;
        let into_form = pose.inverse();
        require(pose.is_finite() && into_form.is_finite(), "a shape's transform must be finite, with no zero scale")?;
        // The largest row sum of this matrix bounds the square of how much `into_form` stretches.
        let stretch = ((into_form.matrix3 * into_form.matrix3.transpose()).abs() * DVec3::ONE).max_element();
        Ok(Shape { form, into_form, scale: stretch.sqrt().recip(), matter })
    }

    #[inline(always)]
    fn distance(&self, form: Form, point: DVec3) -> f32 {
        (form.distance(self.into_form.transform_point3(point)) * self.scale) as f32
    }

    #[inline(always)]
    fn fill(&self, form: Form, grid: &Grid, distances: &mut [f32]) {
        grid.update(
            distances,
            #[inline(always)]
            |point, distance| *distance = self.distance(form, point),
        );
    }
}

impl Field for Shape {
    fn nature(&self) -> Nature {
        Nature::built_in(1.0, Some(self.matter))
    }

    fn distances(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error> {
        distances.iter_mut().zip(points).for_each(|(distance, &point)| *distance = self.distance(self.form, point));
        Ok(())
    }

    fn sample(&self, grid: &Grid, distances: &mut [f32]) -> Result<(), Error> {
        // A loop for each form, since one with a choice in it is not vectorised.
        dispatch!(simd::level(), _ => match self.form {
            Form::Sphere { radius } => self.fill(Form::Sphere { radius }, grid, distances),
            Form::Box { size } => self.fill(Form::Box { size }, grid, distances),
            Form::Capsule { radius, height } => self.fill(Form::Capsule { radius, height }, grid, distances),
            Form::Torus { ring, tube } => self.fill(Form::Torus { ring, tube }, grid, distances),
            Form::Plane => self.fill(Form::Plane, grid, distances),
        });
        Ok(())
    }

    fn span(&self, region: &Region) -> Span {
        self.form.span(&region.transformed(&self.into_form)).times(self.scale)
    }

    fn matches(&self, other: &dyn Field, _: &Region, _: f64) -> bool {
        downcast(other) == Some(self)
    }
}
