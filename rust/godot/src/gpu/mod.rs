//! Compute pipelines, on the main rendering device and on the readback device.

pub mod device;
pub mod local_device;

use godot::classes::RenderingServer;
use godot::prelude::*;

/// Runs `job` on the render thread, in order with this thread's other calls to the server.
pub fn on_render_thread(job: impl FnOnce() + Send + 'static) {
    let job = parking_lot::Mutex::new(Some(job));
    let run = move |_: &[&Variant]| job.lock().take().into_iter().for_each(|job| job());
    RenderingServer::singleton().call_on_render_thread(&Callable::from_sync_fn("terrain_job", run));
}
