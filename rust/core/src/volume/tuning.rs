//! What a streamer is told, and what it tells.

use std::time::Duration;

use crate::streaming::Totals;
use crate::task::jobs_for_a_frame;

/// Settings that can change from frame to frame with no rebuild.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// 0 suits it to the extractor.
    pub view_distance: f64,
    pub lod_enabled: bool,
    /// A chunk is split within this many of its own widths.
    pub detail: f64,
    /// For all meshes that the renderer holds. A picture gets half, so that it can be replaced whole.
    pub budget_bytes: usize,
    pub most_in_flight: usize,
    /// The time that a step may spend on results. One always gets through.
    pub frame_budget: Duration,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            view_distance: 0.0,
            lod_enabled: true,
            detail: 1.25,
            budget_bytes: 1 << 30,
            most_in_flight: jobs_for_a_frame(),
            frame_budget: Duration::from_millis(2),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    pub chunks: usize,
    pub triangles: usize,
    /// Drawn chunks at each level, from the finest.
    pub levels: Vec<usize>,
    pub resident: usize,
    pub vram_bytes: usize,
    pub ram_bytes: usize,
    /// As far as the budget allows.
    pub view_distance: f64,
    pub waiting: usize,
    pub in_flight: usize,
    pub totals: Totals,
    /// In the last step.
    pub select_time: Duration,
}
