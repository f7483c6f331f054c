//! A compiled shader and its uniforms' values, as a source of readings.

use std::sync::Arc;

use bytemuck::cast_slice;
use celestial_core::Error;
use celestial_core::planet::source::Workplace;
use celestial_core::planet::source::sampled::glsl::Program;
use celestial_core::planet::source::sampled::{Readings, Sampler};
use glam::Vec3;

use crate::gpu::local_device::{LocalKernel, MOST_DIRECTIONS, Run};

pub struct ShaderSampler {
    pub program: Arc<Program>,
    pub kernel: Arc<LocalKernel>,
    pub uniforms: Vec<f32>,
    pub radius: f32,
    pub name: String,
}

impl Sampler for ShaderSampler {
    fn read(&self, directions: &[Vec3], looks: bool) -> Result<Readings, Error> {
        let mut readings = Readings::default();
        for group in directions.chunks(MOST_DIRECTIONS) {
            let [colors, normals] = [self.program.has_color, self.program.has_normal]
                .map(|has| if has && looks { 3 * group.len() } else { 0 });
            let (uniforms, result_words) = (self.uniforms.clone(), group.len() + colors + normals);
            let run =
                Run { uniforms, directions: cast_slice(group).to_vec(), result_words, looks, radius: self.radius };
            let words = self.kernel.run(run).map_err(|error| Error::source(format!("{}: {error}", self.name)))?;
            let (heights, rest) = words.split_at(group.len());
            readings.heights.extend(heights);
            readings.colors.extend(cast_slice(&rest[..colors]).iter().map(|color: &Vec3| color.extend(0.5).to_array()));
            readings.normals.extend(cast_slice::<f32, Vec3>(&rest[colors..]));
        }
        readings.check(directions).map_err(|flaw| Error::source(format!("{} gave {flaw}", self.name)))?;
        Ok(readings)
    }

    fn workplace(&self) -> Workplace {
        Workplace::Workers
    }
}
