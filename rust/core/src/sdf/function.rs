//! A field that a user's script computes. Nothing is assumed of it, so no space is skipped.

use glam::DVec3;

use super::{Field, Matter, Nature};
use crate::Error;

/// Larger values would overflow when squared.
const LARGEST: f32 = 1e15;

/// The script. Its answers are checked by [`Function`].
pub trait Source: Send + Sync + 'static {
    fn is_thread_safe(&self) -> bool;
    fn distances(&self, points: &[DVec3]) -> Result<Vec<f32>, Error>;

    /// Its matter, if it has only one. Otherwise [`Source::matter`] is asked.
    fn only_matter(&self) -> Option<Matter> {
        Some(Matter::default())
    }

    fn matter(&self, points: &[DVec3]) -> Result<Vec<Matter>, Error> {
        Ok(vec![self.only_matter().unwrap_or_default(); points.len()])
    }
}

pub struct Function<S>(pub S);

fn answer<T: Copy>(what: &str, out: &mut [T], ask: impl FnOnce() -> Result<Vec<T>, Error>) -> Result<(), Error> {
    let values = if out.is_empty() { Vec::new() } else { ask()? };
    if values.len() != out.len() {
        return Err(Error::source(format!("the field returned {} {what} for {} points", values.len(), out.len())));
    }
    out.copy_from_slice(&values);
    Ok(())
}

impl<S: Source> Field for Function<S> {
    fn nature(&self) -> Nature {
        let (matter, is_thread_safe) = (self.0.only_matter(), self.0.is_thread_safe());
        Nature { slope: f64::INFINITY, matter, is_thread_safe, rounds_points: true, has_wires: true }
    }

    fn distances(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error> {
        answer("distances", distances, || self.0.distances(points))?;
        if let Some(index) = distances.iter().position(|distance| distance.is_nan()) {
            return Err(Error::source(format!("the field's distance at {} is NaN", points[index])));
        }
        distances.iter_mut().for_each(|distance| *distance = distance.clamp(-LARGEST, LARGEST));
        Ok(())
    }

    fn matter(&self, points: &[DVec3], matter: &mut [Matter]) -> Result<(), Error> {
        answer("materials", matter, || self.0.matter(points))
    }
}
