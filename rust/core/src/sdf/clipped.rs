//! A field that ends, closed, at the faces of a box.

use std::sync::Arc;

use fearless_simd::dispatch;
use glam::DVec3;

use super::{Field, Form, Grid, Matter, Nature, Span, agree, downcast};
use crate::math::Region;
use crate::{Error, simd};

pub(crate) struct Clipped {
    field: Arc<dyn Field>,
    bounds: Region,
    /// The field is untouched deeper inside the box than this.
    skin: f64,
}

impl Clipped {
    pub(crate) fn new(field: Arc<dyn Field>, bounds: Region, cell_size: f64) -> Clipped {
        // A plain intersection would move the whole surface of a field far steeper than a true distance.
        let skin = if field.nature().slope.is_finite() { f64::INFINITY } else { cell_size };
        Clipped { field, bounds, skin }
    }

    fn walls(&self) -> Form {
        Form::Box { size: self.bounds.high - self.bounds.low }
    }

    fn walls_span(&self, region: &Region) -> Span {
        self.walls().span(&Region::about(region.centre() - self.bounds.centre(), region.half_size()))
    }

    #[inline(always)]
    fn clip(&self, point: DVec3, distance: &mut f32) {
        let wall = self.walls().distance(point - self.bounds.centre());
        *distance = if wall >= -self.skin { distance.max(wall as f32) } else { *distance };
    }
}

impl Field for Clipped {
    fn nature(&self) -> Nature {
        let nature = self.field.nature();
        Nature { slope: nature.slope.max(1.0), ..nature }
    }

    fn distances(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error> {
        self.field.distances(points, distances)?;
        points.iter().zip(distances).for_each(|(&point, distance)| self.clip(point, distance));
        Ok(())
    }

    fn sample(&self, grid: &Grid, distances: &mut [f32]) -> Result<(), Error> {
        self.field.sample(grid, distances)?;
        if self.walls_span(&grid.region()).high >= -2.0 * self.skin {
            dispatch!(simd::level(), _ => grid.update(distances, #[inline(always)] |point, distance| self.clip(point, distance)));
        }
        Ok(())
    }

    fn matter(&self, points: &[DVec3], matter: &mut [Matter]) -> Result<(), Error> {
        self.field.matter(points, matter)
    }

    fn span(&self, region: &Region) -> Span {
        let (span, walls) = (self.field.span(region), self.walls_span(region));
        let clip = |value: f64, wall: f64| if wall >= -self.skin { value.max(wall) } else { value };
        Span { low: clip(span.low, walls.low), high: clip(span.high, walls.high) }
    }

    fn matches(&self, other: &dyn Field, region: &Region, band: f64) -> bool {
        downcast::<Self>(other).is_some_and(|other| {
            (self.bounds, self.skin) == (other.bounds, other.skin) && agree(&self.field, &other.field, region, band)
        })
    }
}
