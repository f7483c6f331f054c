//! Draws what the core stages.

pub mod atmosphere;
pub mod common;
pub mod planet;
pub mod scatter;
pub mod tilemap;
pub mod volume;

use celestial_core::planet::tile::DeviceLimits;
use godot::classes::RenderingServer;
use godot::classes::rendering_device::Limit;
use godot::obj::Singleton;

use self::common::{kernels, shaders};
use crate::gpu::on_render_thread;

pub use atmosphere::scenery::{Scenery, Sea, Weather};
pub use common::kernels::has_gpu_noise;
pub use common::material::material_problem;
pub use common::style::Style;
pub use planet::coats::{Coat, coats_problem};
pub use planet::picture::Picture;

/// Frees what all nodes share, once they have gone.
pub fn stop() {
    shaders::free_compiled();
    on_render_thread(kernels::free_kernels);
}

pub fn device_limits() -> DeviceLimits {
    RenderingServer::singleton().get_rendering_device().map_or_else(DeviceLimits::default, |device| DeviceLimits {
        layers: device.limit_get(Limit::MAX_TEXTURE_ARRAY_LAYERS) as usize,
        texture_size: device.limit_get(Limit::MAX_TEXTURE_SIZE_2D) as usize,
    })
}
