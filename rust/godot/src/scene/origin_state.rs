//! Whether the scene has a floating origin, and the distance at which it needs one.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Past this many metres from the origin, 32-bit positions are too coarse for physics and for shadows.
pub const FAR_FROM_ORIGIN: f64 = 131_072.0;
pub const ORIGIN_REMEDY: &str = "Put the scene under a CelestialOrigin whose `target` is the player";

/// The number of `CelestialOrigin` nodes in the scene tree.
static ORIGIN_COUNT: AtomicUsize = AtomicUsize::new(0);

pub fn register_origin() {
    ORIGIN_COUNT.fetch_add(1, Ordering::Relaxed);
}

pub fn unregister_origin() {
    ORIGIN_COUNT.fetch_sub(1, Ordering::Relaxed);
}

pub fn has_origin() -> bool {
    ORIGIN_COUNT.load(Ordering::Relaxed) > 0
}
