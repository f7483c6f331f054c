//! Ground from a user's script or shader, which gets 32-bit directions and may return anything.

pub mod glsl;
mod net;

use glam::Vec3;

pub use net::Net;

use crate::Error;
use crate::planet::geometry::{Lattice, Patch, Points, possible_heights};
use crate::planet::source::{Surface, Workplace};
use crate::planet::tile::Samples;

/// What a user's code says about some directions. Colours and normals are empty where it says nothing.
#[derive(Default)]
pub struct Readings {
    pub heights: Vec<f32>,
    /// In sRGB.
    pub colors: Vec<[f32; 4]>,
    /// Of any length but zero.
    pub normals: Vec<Vec3>,
}

impl Readings {
    /// Says what is wrong, in words that follow "gave".
    pub fn check(&self, directions: &[Vec3]) -> Result<(), String> {
        let counts = [("heights", self.heights.len()), ("colours", self.colors.len()), ("normals", self.normals.len())];
        for (index, (name, count)) in counts.into_iter().enumerate() {
            if count != directions.len() && (count > 0 || index == 0) {
                return Err(format!("{count} {name} for {} directions", directions.len()));
            }
        }
        let flaws = [
            ("a height that is NaN or infinite", first_flawed(&self.heights, |height| height.is_finite())),
            (
                "a colour that is NaN or infinite",
                first_flawed(&self.colors, |color| color.iter().sum::<f32>().is_finite()),
            ),
            (
                "a normal that is zero, NaN or infinite",
                first_flawed(&self.normals, |normal| normal.is_finite() && *normal != Vec3::ZERO),
            ),
        ];
        match flaws.into_iter().find_map(|(flaw, index)| Some((flaw, index?))) {
            Some((flaw, index)) => Err(format!("{flaw}, at the direction {}", directions[index])),
            None => Ok(()),
        }
    }
}

fn first_flawed<T>(values: &[T], is_sound: impl Fn(&T) -> bool) -> Option<usize> {
    // The first pass has no early exit, and so is vectorised.
    let is_all_sound = values.iter().fold(true, |all, value| all & is_sound(value));
    if is_all_sound { None } else { values.iter().position(|value| !is_sound(value)) }
}

pub trait Sampler: Send + Sync {
    /// Heights, and colours and normals too if `looks`, that pass [`Readings::check`].
    fn read(&self, directions: &[Vec3], looks: bool) -> Result<Readings, Error>;
    fn workplace(&self) -> Workplace;
}

pub struct Sampled<S> {
    pub sampler: S,
    pub lattice: Lattice,
}

impl<S: Sampler> Surface for Sampled<S> {
    fn heights(&self, directions: Points, heights: &mut [f64]) -> Result<(), Error> {
        let read = |directions: &[Vec3]| self.sampler.read(directions, false).map(|readings| readings.heights);
        if !directions.is_empty() {
            net::read_scattered(&self.lattice, directions, heights, read)?;
        }
        keep_possible(heights, self.lattice.radius);
        Ok(())
    }

    fn sample(&self, patch: &Patch) -> Result<Samples, Error> {
        let net = Net::over(patch);
        Ok(net.complete(&self.sampler.read(&net.directions, true)?))
    }

    fn may_have_cliffs(&self) -> bool {
        true
    }

    fn workplace(&self) -> Workplace {
        self.sampler.workplace()
    }
}

fn keep_possible(heights: &mut [f64], radius: f64) {
    let (lowest, highest) = possible_heights(radius).into_inner();
    heights.iter_mut().for_each(|height| *height = height.clamp(lowest, highest));
}
