//! The addon's own compute shaders. Each is compiled on first use, and has a fallback for a device that refuses it.

use std::collections::BTreeMap;

use celestial_core::planet::source::procedural::tile_shader;
use celestial_core::planet::tile::Sheet;
use godot::classes::rendering_device::Limit;
use godot::classes::{Os, RenderingDevice};
use godot::prelude::*;
use parking_lot::Mutex;

use crate::gpu::device::{Kernel, has_compute, main_device};
use crate::gpu::on_render_thread;
use crate::render::common::atlas_format::{get_sheet_format, get_sheet_usage};

/// A comma-separated list of kernel names, or `all`. Those kernels fail to compile.
const DISABLE_VARIABLE: &str = "CELESTIAL_DISABLE_KERNELS";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum BuiltInKernel {
    Stage,
    NoiseTile,
    ScatterCount,
    ScatterCull,
}

/// A failure is cached as `None`, so it is reported once and every node takes the same path.
static KERNELS: Mutex<BTreeMap<BuiltInKernel, Option<Kernel>>> = Mutex::new(BTreeMap::new());

/// Only for the render thread.
pub fn free_kernels() {
    let kernels = std::mem::take(&mut *KERNELS.lock());
    kernels.into_values().flatten().for_each(|kernel| main_device().free_rid(kernel.shader));
}

/// Whether noise tiles can be baked on the GPU. They go into sheets that only the compute store can write.
pub fn has_gpu_noise() -> bool {
    BuiltInKernel::Stage.load().is_some() && BuiltInKernel::NoiseTile.load().is_some()
}

impl BuiltInKernel {
    /// The kernel on the main device, or `None` if there is no device or it refuses the kernel. Any thread may call it.
    pub fn load(self) -> Option<Kernel> {
        if !has_compute() {
            return None;
        }
        let mut error = None;
        let kernel =
            *KERNELS.lock().entry(self).or_insert_with(|| self.compile().map_err(|log| error = Some(log)).ok());
        // After the lock is released, since a script's logger may call back into a planet.
        if let Some(error) = error {
            let (name, fallback, error) = (self.get_name(), self.describe_fallback(), error.replace('\n', " "));
            godot_warn!(
                "Celestial: the compute kernel `{name}` is unavailable, so {fallback}. Cause: {}",
                error.trim()
            );
        }
        kernel
    }

    fn get_name(self) -> &'static str {
        match self {
            Self::Stage => "stage",
            Self::NoiseTile => "noise_tile",
            Self::ScatterCount => "scatter_count",
            Self::ScatterCull => "scatter_cull",
        }
    }

    fn describe_fallback(self) -> &'static str {
        match self {
            Self::Stage => "tiles are baked and uploaded by the CPU",
            Self::NoiseTile => "noise is baked on the CPU",
            Self::ScatterCount | Self::ScatterCull => "scatter instances are positioned by the CPU",
        }
    }

    fn build_source(self) -> String {
        let source = match self {
            Self::Stage => include_str!("../../../../../shaders/stage.glsl").into(),
            Self::NoiseTile => tile_shader(),
            Self::ScatterCount => include_str!("../../../../../shaders/scatter_count.glsl").into(),
            Self::ScatterCull => include_str!("../../../../../shaders/scatter_cull.glsl").into(),
        };
        let disabled_names = Os::singleton().get_environment(DISABLE_VARIABLE).to_string();
        match disabled_names.split(',').any(|name| ["all", self.get_name()].contains(&name.trim())) {
            true => format!("{source}\n#error disabled by {DISABLE_VARIABLE}\n"),
            false => source,
        }
    }

    fn compile(self) -> Result<Kernel, String> {
        let (mut device, source) = (main_device(), self.build_source());
        check_binding_limits(&device, &source)?;
        if self == Self::Stage {
            check_sheet_formats(&device)?;
        }
        Kernel::compile(&mut device, &source, |shader| on_render_thread(move || main_device().free_rid(shader)))
    }
}

/// The engine passes a shader that exceeds these limits to the driver, where the behavior is undefined.
fn check_binding_limits(device: &Gd<RenderingDevice>, source: &str) -> Result<(), String> {
    for (keyword, description, limit) in [
        (" buffer ", "storage buffers", Limit::MAX_STORAGE_BUFFERS_PER_SHADER_STAGE),
        (" image2D", "storage images", Limit::MAX_STORAGE_IMAGES_PER_SHADER_STAGE),
    ] {
        let count = source.lines().filter(|line| line.starts_with("layout(set") && line.contains(keyword)).count();
        let max_count = device.limit_get(limit);
        if count as u64 > max_count {
            return Err(format!("it binds {count} {description}, and the device allows {max_count}"));
        }
    }
    Ok(())
}

fn check_sheet_formats(device: &Gd<RenderingDevice>) -> Result<(), String> {
    let mut formats = Sheet::ALL.into_iter().map(get_sheet_format);
    match formats.find(|&format| !device.texture_is_format_supported_for_usage(format, get_sheet_usage())) {
        Some(format) => Err(format!("the device has no storage textures of format {format:?}")),
        None => Ok(()),
    }
}
