//! How far a volume is drawn: as far as was asked, or else as far as its budget reaches.

use glam::DVec3;

use super::Streamer;
use crate::math::Region;
use crate::volume::Tuning;
use crate::volume::cut::{SLACK, Wish};

/// What a view that does not fit is cut to. With the slack, it still loses its farthest chunk.
const SHORTER: f64 = 0.95 / SLACK;

/// A view that was cut short to fit, and the eyes that it was cut for.
pub(super) struct Shortfall {
    pub view_distance: f64,
    pub eyes: Vec<DVec3>,
}

impl Streamer {
    pub(super) fn current_wish(&self) -> Wish {
        let Tuning { view_distance, lod_enabled, detail, .. } = self.tuning;
        let (usual, has_levels) = (self.design.usual_view_distance(lod_enabled), self.design.extractor.has_levels());
        // A model costs no more than the usual view, and must not vanish beyond it.
        let is_model = |bounds: &Region| {
            view_distance <= 0.0 && !(lod_enabled && has_levels) && bounds.half_size().length() <= 1.5 * usual
        };
        let mut wish = match self.design.bounds.filter(|bounds| self.eyes.is_empty() || is_model(bounds)) {
            Some(bounds) => {
                let view_distance = bounds.grown(2.0 * self.design.cell_size).half_size().length();
                Wish { eyes: vec![bounds.centre()], view_distance, detail: None }
            }
            None => Wish {
                eyes: self.eyes.clone(),
                view_distance: if view_distance > 0.0 { view_distance } else { usual },
                detail: (lod_enabled && has_levels).then_some(detail.max(0.25)),
            },
        };
        wish.view_distance = wish.view_distance.min(self.shortfall.as_ref().map_or(1e12, |short| short.view_distance));
        wish
    }

    /// If the round would not fit with `more` bytes, the distance at which it runs out.
    pub(super) fn overflow(&self, more: usize) -> Option<f64> {
        let mut room = self.tuning.budget_bytes / 2;
        let round = self.round.as_ref().filter(|round| round.bytes + more > room)?;
        let mut farthest = 0.0;
        room = room.saturating_sub(more);
        for &(piece, distance) in &round.cut.pieces {
            farthest = distance;
            let Some(left) = room.checked_sub(self.shelf.find(piece).map_or(0, |entry| entry.bytes())) else { break };
            room = left;
        }
        Some(farthest)
    }

    pub(super) fn shorten(&mut self, distance: f64) {
        let view_distance = distance.min(self.wish.view_distance) * SHORTER;
        self.shortfall = Some(Shortfall { view_distance, eyes: self.eyes.clone() });
        if !std::mem::replace(&mut self.has_warned, true) {
            self.warning = Some(format!(
                "a view of {:.0} m does not fit, and is shortened; lower the view distance, or raise the memory budget or the cell size",
                self.wish.view_distance
            ));
        }
    }
}
