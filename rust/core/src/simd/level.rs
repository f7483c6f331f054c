//! Which instruction set the kernels run with.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best that the processor has. On x86, the environment variable `CELESTIAL_SIMD` can lower it to
/// `avx2`, `sse4.2` or `sse2`, so that one machine can test what older ones run.
#[inline]
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        #[allow(clippy::disallowed_methods, reason = "this is the one place that asks")]
        let best = Level::new();
        let lowered = match std::env::var("CELESTIAL_SIMD").as_deref() {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Ok("avx2") => best.as_avx2().map(Level::Avx2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Ok("sse4.2") => best.as_sse4_2().map(Level::Sse4_2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Ok("sse2") => best.as_sse2().map(Level::Sse2),
            _ => Some(best),
        };
        lowered.unwrap_or(best)
    });
    *LEVEL
}
