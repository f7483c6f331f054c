//! A run of a log, with the spatial index of its edits. It never changes, so logs share it.

use std::ops::{ControlFlow, Range};

use glam::Vec3A;

use super::command::Mode;
use super::extent::{Extent, Zone};
use super::log::Record;

/// The most edits under a node that has no children.
const LEAF: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub record: Record,
    /// Of the log up to and including this.
    pub hash: u128,
    /// Holds all distances that it changes, less a terrain's own margin.
    pub extent: Extent,
}

/// A bounding volume hierarchy is a list of these, each followed by its descendants.
pub(super) struct Node {
    pub extent: Extent,
    pub gives_matter: bool,
    /// The place in the segment of its latest edit.
    newest: u16,
    /// Its part of `Segment::order`.
    members: Range<u16>,
    /// The first node that is not its descendant.
    next: u16,
}

impl Node {
    fn take_in(&mut self, extent: &Extent, gives_matter: bool, place: u16) {
        self.extent = self.extent.joined(extent);
        self.gives_matter |= gives_matter;
        self.newest = self.newest.max(place);
    }
}

/// What the hierarchy is sorted by, small enough to move about.
struct Item {
    middle: Vec3A,
    place: u16,
    gives_matter: bool,
}

pub(super) struct Segment {
    /// Where it starts in the log.
    pub first: usize,
    pub entries: Vec<Entry>,
    nodes: Vec<Node>,
    /// The places of the edits, as the hierarchy groups them.
    order: Vec<u16>,
    /// Those of its edits that smooth, by their place in the log.
    pub smoothings: Vec<usize>,
}

impl Segment {
    pub(super) fn new(first: usize, entries: Vec<Entry>) -> Segment {
        let (mut items, mut smoothings) = (Vec::with_capacity(entries.len()), Vec::new());
        let origin = entries.iter().find(|entry| entry.record.command.edit().is_some()).map(|entry| entry.extent.low);
        for (place, entry) in entries.iter().enumerate() {
            let Some((edit, origin)) = entry.record.command.edit().zip(origin) else { continue };
            let middle = Vec3A::from_vec4((entry.extent.low + entry.extent.high - 2.0 * origin).as_vec4());
            items.push(Item { middle, place: place as u16, gives_matter: edit.brush.gives_matter() });
            smoothings.extend((edit.brush.mode == Mode::Smooth).then_some(first + place));
        }
        let mut segment = Segment { first, entries, nodes: Vec::new(), order: Vec::new(), smoothings };
        if !items.is_empty() {
            segment.add_node(0, &mut items);
        }
        segment.order = items.iter().map(|item| item.place).collect();
        segment
    }

    /// `items` begin at `start` in the order. Returns the node's index.
    fn add_node(&mut self, start: usize, items: &mut [Item]) -> usize {
        let (index, members) = (self.nodes.len(), start as u16..(start + items.len()) as u16);
        self.nodes.push(Node { extent: Extent::NOWHERE, gives_matter: false, newest: 0, members, next: 0 });
        if items.len() > LEAF {
            let grow = |[low, high]: [Vec3A; 2], item: &Item| [low.min(item.middle), high.max(item.middle)];
            let [low, high] = items.iter().fold([Vec3A::MAX, Vec3A::MIN], grow);
            let (axis, half) = ((high - low).max_position(), items.len() / 2);
            items.select_nth_unstable_by(half, |a, b| a.middle[axis].total_cmp(&b.middle[axis]));
            let (lower, upper) = items.split_at_mut(half);
            for child in [self.add_node(start, lower), self.add_node(start + half, upper)] {
                let Node { extent, gives_matter, newest, .. } = self.nodes[child];
                self.nodes[index].take_in(&extent, gives_matter, newest);
            }
        } else {
            for item in items {
                self.nodes[index].take_in(&self.entries[usize::from(item.place)].extent, item.gives_matter, item.place);
            }
        }
        self.nodes[index].next = self.nodes.len() as u16;
        index
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.first..self.first + self.entries.len()
    }

    /// Hands `search` the edits in `zone`, in no order, but none under a node that it declines.
    pub(super) fn search(&self, zone: &impl Zone, search: &mut impl Search) -> ControlFlow<()> {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            let is_open = search.opens(node, self.first + usize::from(node.newest))
                && zone.touches(&node.extent)
                && !search.takes_whole(node);
            if is_open && usize::from(node.next) == index + 1 {
                for &place in &self.order[node.members.start.into()..node.members.end.into()] {
                    let entry = &self.entries[usize::from(place)];
                    if zone.touches(&entry.extent) {
                        search.finds(self.first + usize::from(place), entry)?;
                    }
                }
            }
            index = if is_open { index + 1 } else { node.next.into() };
        }
        ControlFlow::Continue(())
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.entries) + size_of_val(&*self.nodes) + size_of_val(&*self.order)
    }
}

/// Places are those in the log.
pub(super) trait Search {
    fn opens(&self, node: &Node, newest: usize) -> bool;
    fn finds(&mut self, place: usize, entry: &Entry) -> ControlFlow<()>;

    /// Whether it makes do with a node that touches the zone, in place of the edits under it.
    fn takes_whole(&mut self, _node: &Node) -> bool {
        false
    }
}
