//! A script's `_height`, `_color` and `_normal`, as a source of readings.

use celestial_core::Error;
use celestial_core::planet::source::Workplace;
use celestial_core::planet::source::sampled::{Readings, Sampler};
use glam::Vec3;
use godot::prelude::*;

use super::SYNC_METHOD;
use crate::script::Caller;

pub fn pack(directions: &[Vec3]) -> PackedVector3Array {
    let vectors: Vec<Vector3> = directions.iter().map(|&Vec3 { x, y, z }| Vector3::new(x, y, z)).collect();
    vectors.as_slice().into()
}

pub fn readings_of(heights: &PackedFloat32Array, colors: &PackedColorArray, normals: &PackedVector3Array) -> Readings {
    Readings {
        heights: heights.as_slice().to_vec(),
        colors: colors.as_slice().iter().map(|&Color { r, g, b, a }| [r, g, b, a]).collect(),
        normals: normals.as_slice().iter().map(|&Vector3 { x, y, z }| Vec3::new(x, y, z)).collect(),
    }
}

pub struct ScriptSampler {
    pub caller: Caller,
    pub has_color: bool,
    pub has_normal: bool,
}

impl Sampler for ScriptSampler {
    fn read(&self, directions: &[Vec3], looks: bool) -> Result<Readings, Error> {
        let (caller, count) = (&self.caller, directions.len());
        let readings = caller.enter(|| {
            let packed = pack(directions);
            let heights = caller.call_for::<f32>(SYNC_METHOD, vslice![packed], count)?;
            // Each call gets arguments of its own, since a script may write into them.
            let colors = (looks && self.has_color).then(|| caller.call_for("_color", vslice![packed, heights], count));
            let colors = colors.transpose()?.unwrap_or_default();
            let normals =
                (looks && self.has_normal).then(|| caller.call_for("_normal", vslice![packed, heights], count));
            Ok(readings_of(&heights, &colors, &normals.transpose()?.unwrap_or_default()))
        })?;
        readings.check(directions).map_err(|flaw| Error::source(format!("{} gave {flaw}", caller.name)))?;
        Ok(readings)
    }

    fn workplace(&self) -> Workplace {
        if self.caller.uses_workers { Workplace::ScriptOnWorkers } else { Workplace::ScriptOnMainThread }
    }
}
