//! Ground that an anchor asks for. Only the middle of it is built at once.

use glam::DVec3;

use super::{Change, Floor, MOST_PIECES_OUT, PieceKey, Shapes};

/// Pieces built in one step.
const GROUP: usize = 4;
/// Pieces that are built at once to keep an anchor whole, when its ground has changed.
const MOST_MENDED: usize = 1024;

#[derive(Default)]
pub struct Wish {
    /// The point and radius that were asked for, and the centre of the ground that they get.
    asked: Option<(DVec3, f64, DVec3)>,
    /// Nearest first.
    keys: Vec<PieceKey>,
    built: usize,
}

impl Wish {
    pub fn ask(&mut self, floor: &mut Floor<impl Shapes>, point: DVec3, radius: f64) {
        let (solid, size) = (floor.solid.clone(), floor.solid.piece_size());
        if self.asked.is_some_and(|(old, old_radius, _)| old_radius == radius && old.distance(point) <= size / 2.0) {
            return;
        }
        let (centre, outer) = (solid.beneath(point), (radius + size / 2.0).min(MOST_PIECES_OUT * size));
        let (mut keys, mut seen, mut urgent) = (Vec::new(), rustc_hash::FxHashSet::default(), None);
        if solid.clearance(centre).distance <= outer {
            let rings =
                std::iter::successors(Some(size.min(outer)), |&ring| (ring < outer).then(|| (2.0 * ring).min(outer)));
            for ring in rings {
                let mut near = Vec::new();
                solid.pieces_near(centre, ring, &mut near);
                keys.extend(near.into_iter().filter(|&key| seen.insert(key)));
                urgent.get_or_insert(keys.len());
            }
        }
        let was_whole = self.asked.is_none() && !self.keys.is_empty() && self.missing() == 0;
        floor.exchange(&mut self.keys, keys);
        (self.asked, self.built) = (Some((point, radius, centre)), urgent.unwrap_or(0));
        floor.build(centre, &self.keys[..self.built]);
        let due: Vec<_> = self.keys.iter().copied().filter(|key| was_whole && floor.is_due(key)).collect();
        if was_whole && due.len() <= MOST_MENDED {
            floor.build(centre, &due);
            self.built = self.keys.len();
        }
    }

    /// The centre and radius of the ground that it has, if any.
    pub fn whereabouts(&self) -> Option<(DVec3, f64)> {
        self.asked.filter(|_| !self.keys.is_empty()).map(|(_, radius, centre)| (centre, radius))
    }

    pub fn missing(&self) -> usize {
        self.keys.len() - self.built
    }

    /// Builds a few more pieces.
    pub fn work(&mut self, floor: &mut Floor<impl Shapes>) {
        let Some((.., centre)) = self.asked else { return };
        let start = self.built;
        self.built = (start + GROUP).min(self.keys.len());
        floor.build(centre, &self.keys[start..self.built]);
    }

    /// To be called after [`Floor::change`].
    pub fn disturb(&mut self, floor: &Floor<impl Shapes>, change: &Change) {
        let has_stale = self.keys.iter().any(|key| floor.is_stale(key));
        self.asked.take_if(|(_, radius, centre)| has_stale || change(*centre, *radius));
    }

    pub fn release(&mut self, floor: &mut Floor<impl Shapes>) {
        floor.exchange(&mut self.keys, Vec::new());
        *self = Wish::default();
    }
}
