//! Chooses the chunks to draw next: a bounded step from those drawn now toward what the eyes want.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::chunk::Piece;
use super::{CHUNK_CELLS, Design, Key, Region};
use crate::meshing::Seams;

/// The most nodes in a cut, which bounds the time that choosing takes.
const MOST_NODES: usize = 1 << 15;
/// What is there already stays until it is this much farther than where it would come.
pub(super) const SLACK: f64 = 1.125;

#[derive(Clone, Copy, PartialEq)]
enum Node {
    /// In view, with surely no surface.
    Hollow,
    Leaf,
    Split,
}

/// What is asked of a cut.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Wish {
    pub eyes: Vec<DVec3>,
    pub view_distance: f64,
    /// A chunk is split within this many of its own widths. With `None`, only the finest level is drawn.
    pub detail: Option<f64>,
}

/// Invariants:
/// - Pieces do not overlap, and with detail they cover all surface in view.
/// - Pieces that touch, even at a corner, are at most one level apart.
#[derive(Default)]
pub(super) struct Cut {
    nodes: FxHashMap<Key, Node>,
    /// With their distances, nearest first.
    pub pieces: Vec<(Piece, f64)>,
    /// Whether another step would go further.
    pub is_partial: bool,
}

pub(super) struct Chooser<'a> {
    design: &'a Design,
    wish: &'a Wish,
    last: &'a Cut,
    /// Holds where the surface differs from the one that `last` was chosen for.
    altered: Region,
    /// How many more leaves may be added.
    allowance: usize,
    cut: Cut,
    seen: Vec<(Key, f64)>,
    /// The bits of a distance, which sort as it does, and a place in `seen`.
    nearest: BinaryHeap<Reverse<(u64, usize)>>,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(design: &'a Design, wish: &'a Wish, last: &'a Cut, altered: Region, allowance: usize) -> Self {
        let mut cut = Cut::default();
        cut.nodes.reserve(last.nodes.len());
        Chooser { design, wish, last, altered, allowance, cut, seen: Vec::new(), nearest: BinaryHeap::new() }
    }

    /// Fails with the distance at which there came to be too many chunks.
    pub(super) fn choose(mut self) -> Result<Cut, f64> {
        Key::roots().into_iter().for_each(|root| self.add(root));
        while let Some(Reverse((_, index))) = self.nearest.pop() {
            let (key, distance) = self.seen[index];
            if self.cut.nodes.len() > MOST_NODES {
                return Err(distance);
            }
            let was_split = self.last.nodes.get(&key) == Some(&Node::Split);
            let reach = self.reach(key);
            if distance >= reach * if was_split { SLACK } else { 1.0 } || self.cut.nodes[&key] == Node::Split {
                continue;
            }
            if was_split || self.is_too_coarse(key) || self.allowance > 0 {
                self.split(key);
            } else {
                self.cut.is_partial = true;
            }
        }
        Ok(self.list())
    }

    fn add(&mut self, key: Key) {
        let (region, was) = (key.region(self.design.cell_size), self.last.nodes.get(&key).copied());
        let distance = self.wish.eyes.iter().map(|&eye| region.distance_to(eye)).fold(f64::INFINITY, f64::min);
        if distance >= self.wish.view_distance * if was.is_some() { SLACK } else { 1.0 } {
            return;
        }
        let known = was.filter(|_| !region.grown(self.design.cell_size).touches(&self.altered));
        if known.map_or_else(|| !self.design.may_have_surface(&region), |node| node == Node::Hollow) {
            self.cut.nodes.insert(key, Node::Hollow);
            return;
        }
        self.cut.nodes.insert(key, Node::Leaf);
        if key.level > 0 {
            self.nearest.push(Reverse((distance.to_bits(), self.seen.len())));
        }
        self.seen.push((key, distance));
        if was.is_none() && self.is_drawable(key) && !self.is_too_coarse(key) {
            self.allowance = self.allowance.saturating_sub(1);
        }
    }

    /// A chunk is split when an eye is nearer than this.
    fn reach(&self, key: Key) -> f64 {
        let width = key.spacing(self.design.cell_size) * CHUNK_CELLS as f64;
        self.wish.detail.map_or(f64::INFINITY, |detail| detail * width)
    }

    /// A chunk that would be split anywhere in view is no stand-in for anything.
    fn is_too_coarse(&self, key: Key) -> bool {
        key.level > 0 && self.wish.detail.is_some() && self.reach(key) >= self.wish.view_distance
    }

    fn is_drawable(&self, key: Key) -> bool {
        key.level == 0 || self.wish.detail.is_some()
    }

    /// Splits `key`, if it has surface in view, after the coarser chunks that its children would touch.
    fn split(&mut self, key: Key) {
        let is_closed = |cut: &Cut| cut.nodes.get(&key).is_some_and(|&node| node != Node::Leaf);
        if is_closed(&self.cut) {
            return;
        }
        if !key.is_root() && !self.cut.nodes.contains_key(&key) {
            self.split(key.coarser_around()[0]);
        }
        if self.cut.nodes.get(&key) != Some(&Node::Leaf) {
            return;
        }
        if !key.is_root() && self.wish.detail.is_some() {
            key.coarser_around()[1..].iter().for_each(|&coarser| self.split(coarser));
        }
        self.cut.nodes.insert(key, Node::Split);
        key.children().into_iter().for_each(|child| self.add(child));
    }

    fn list(mut self) -> Cut {
        let is_leaf = |key: Key| self.cut.nodes.get(&key) == Some(&Node::Leaf);
        let leaves = self.seen.iter().filter(|&&(key, _)| self.is_drawable(key) && is_leaf(key));
        let seams = |key: Key| if self.wish.detail.is_some() { key.seams(is_leaf) } else { Seams::NONE };
        let piece = |key: Key| Piece { key, seams: self.design.extractor.seams_among(seams(key)) };
        let mut pieces: Vec<_> = leaves.map(|&(key, distance)| (piece(key), distance)).collect();
        pieces.sort_unstable_by_key(|(_, distance)| distance.to_bits());
        self.cut.pieces = pieces;
        self.cut
    }
}
