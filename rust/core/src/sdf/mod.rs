//! What a volume is made from: points in, signed distances out. Negative is solid, and zero is air.

mod clipped;
mod combination;
mod function;
mod grid;
mod shape;
mod terrain;
mod vox;

use std::any::Any;
use std::sync::Arc;

use glam::{DVec3, Vec3};

pub(super) use clipped::Clipped;
pub use combination::{Combination, Operation};
pub use function::{Function, Source};
pub use grid::Grid;
pub use shape::{Form, Shape};
pub use terrain::{Terrain, TerrainSettings};
pub use vox::Vox;

use crate::Error;
use crate::math::Region;

/// What a solid is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Matter {
    pub material: i32,
    /// sRGB and alpha.
    pub color: [u8; 4],
}

impl Default for Matter {
    fn default() -> Self {
        Self { material: 0, color: [255; 4] }
    }
}

/// Values that a field stays within.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub const ANY: Span = Span { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub fn may_be_zero(self) -> bool {
        !(self.low > 0.0 || self.high < 0.0)
    }

    fn times(self, factor: f64) -> Span {
        let (a, b) = (self.low * factor, self.high * factor);
        Span { low: a.min(b), high: a.max(b) }
    }
}

/// What holds for a field everywhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nature {
    /// The most that it changes over a metre. Infinite if that is not known.
    pub slope: f64,
    /// Its matter, if it has only one.
    pub matter: Option<Matter>,
    /// Whether workers may call it.
    pub is_thread_safe: bool,
    /// Whether it rounds points to 32 bits.
    pub rounds_points: bool,
    /// Whether it may have wires thinner than a cell, which are worth searching for.
    pub has_wires: bool,
}

impl Nature {
    fn built_in(slope: f64, matter: Option<Matter>) -> Nature {
        Nature { slope, matter, is_thread_safe: true, rounds_points: false, has_wires: true }
    }
}

/// Each method fills one value for each point. Values are finite, and depend on the point alone, to
/// the last bit, whatever batch it comes in: that is what closes the seams between chunks.
/// [`Field::sample`] may round differently from [`Field::distances`].
pub trait Field: Any + Send + Sync {
    fn nature(&self) -> Nature;

    fn distances(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error>;

    fn sample(&self, grid: &Grid, distances: &mut [f32]) -> Result<(), Error> {
        let mut points = Vec::with_capacity(grid.count());
        grid.visit(|_, point| points.push(point));
        self.distances(&points, distances)
    }

    /// Takes differences over `step` metres, given the `distances` at the points themselves.
    fn gradients(&self, points: &[DVec3], distances: &[f32], step: f64, gradients: &mut [Vec3]) -> Result<(), Error> {
        let rounding = if self.nature().rounds_points { 32.0 * f64::from(f32::EPSILON) } else { 0.0 };
        let step_at = |point: DVec3| step.max(point.abs().max_element() * rounding);
        let beside: Vec<DVec3> =
            points.iter().flat_map(|&point| DVec3::AXES.map(|axis| point + axis * step_at(point))).collect();
        let mut values = vec![0.0; beside.len()];
        self.distances(&beside, &mut values)?;
        for (index, &values) in values.as_chunks().0.iter().enumerate() {
            gradients[index] = (Vec3::from_array(values) - distances[index]) / step_at(points[index]) as f32;
        }
        Ok(())
    }

    /// The matter at each point, or in air that of the nearest solid.
    fn matter(&self, _points: &[DVec3], matter: &mut [Matter]) -> Result<(), Error> {
        matter.fill(self.nature().matter.unwrap_or_default());
        Ok(())
    }

    /// Bounds the distances in `region`. It is called on the main thread, and must be quick.
    fn span(&self, _region: &Region) -> Span {
        Span::ANY
    }

    /// For [`agree`], which has tried what holds for any field. False is always safe.
    fn matches(&self, _other: &dyn Field, _region: &Region, _band: f64) -> bool {
        false
    }
}

/// Whether two fields are surely the same in `region`, wherever either is within `band` of zero.
pub fn agree(a: &Arc<dyn Field>, b: &Arc<dyn Field>, region: &Region, band: f64) -> bool {
    Arc::ptr_eq(a, b) || a.matches(&**b, region, band) || {
        // Deep matter shows where something else cuts into it.
        let is_alike = a.nature().matter.is_some() && a.nature().matter == b.nature().matter;
        let (a, b) = (a.span(region), b.span(region));
        a.low.min(b.low) > band || (a.high.max(b.high) < -band && is_alike)
    }
}

fn downcast<T: Field>(field: &dyn Field) -> Option<&T> {
    (field as &dyn Any).downcast_ref()
}

fn require(is_met: bool, need: &'static str) -> Result<(), Error> {
    if is_met { Ok(()) } else { Err(Error::invalid_argument(need)) }
}
