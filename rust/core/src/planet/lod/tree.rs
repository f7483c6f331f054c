//! The resident chunks, and the quadtrees of those that are drawn.

use rustc_hash::FxHashMap;

use crate::planet::geometry::Key;
use crate::planet::tile::{Layout, Outline, Slot};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The slot holds nothing.
    Free,
    /// Baked and not in a quadtree: waiting for its siblings, or kept in case it is wanted again.
    Spare,
    Leaf,
    Branch([Slot; 4]),
}

pub struct Chunk {
    pub outline: Outline,
    pub role: Role,
    /// A face is its own parent. Meaningless outside a quadtree.
    pub parent: Slot,
    pub epoch: u64,
    /// The last pass that needed it as it is: a branch unmerged, or a spare unevicted.
    pub held: u64,
    /// Whether it is a spare that must be dug before it is drawn.
    pub is_held_back: bool,
    /// Whether it has a mesh of its own, and whether none of its heightfield is left.
    pub is_dug: bool,
    pub is_dug_away: bool,
}

impl Chunk {
    pub fn is_in_tree(&self) -> bool {
        matches!(self.role, Role::Leaf | Role::Branch(_))
    }
}

/// Invariants:
/// - A chunk's index is its slot.
/// - Either all six faces are in the tree or nothing is. A branch has all four children.
/// - Leaves that touch, at a corner too, are at most one level apart.
pub struct Tree {
    pub chunks: Vec<Chunk>,
    slots: FxHashMap<Key, Slot>,
    free: Vec<Slot>,
    /// Leaves and branches.
    pub size: usize,
    /// Slots allocated, and slots allowed.
    pub room: usize,
    pub capacity: usize,
    layout: Layout,
    /// Where the search for a spare to evict goes on from.
    hand: usize,
    /// Slots whose role, data or neighbours changed, with repeats.
    pub touched: Vec<Slot>,
}

impl std::ops::Index<Slot> for Tree {
    type Output = Chunk;
    #[inline]
    fn index(&self, slot: Slot) -> &Chunk {
        &self.chunks[slot as usize]
    }
}

impl std::ops::IndexMut<Slot> for Tree {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Chunk {
        &mut self.chunks[slot as usize]
    }
}

impl Tree {
    pub fn new(layout: &Layout) -> Tree {
        Tree {
            chunks: Vec::new(),
            slots: FxHashMap::default(),
            free: Vec::new(),
            size: 0,
            room: layout.first_room(),
            capacity: layout.slots,
            layout: *layout,
            hand: 0,
            touched: Vec::new(),
        }
    }

    pub fn resident(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn slot_of(&self, key: Key) -> Option<Slot> {
        self.slots.get(&key).copied()
    }

    /// The slot of a leaf or a branch.
    #[inline]
    pub fn find(&self, key: Key) -> Option<Slot> {
        self.slot_of(key).filter(|&slot| self[slot].is_in_tree())
    }

    /// The chunk itself, or else the coarser leaf that covers it. `key` must touch a chunk of its depth.
    #[inline]
    pub fn covering(&self, key: Key) -> Slot {
        self.find(key).or_else(|| self.find(key.parent()?)).expect("neighbours are at most one level apart")
    }

    pub fn in_tree(&self) -> impl Iterator<Item = (Slot, &Chunk)> {
        (0..).zip(&self.chunks).filter(|(_, chunk)| chunk.is_in_tree())
    }

    /// Stores a bake, over the chunk's earlier one if it is resident. Spares not held in `pass` make
    /// way before the room grows. Returns the slot and the key evicted from it, or `None` if full.
    pub fn admit(&mut self, outline: Outline, epoch: u64, pass: u64) -> Option<(Slot, Option<Key>)> {
        if let Some(slot) = self.slot_of(outline.key) {
            (self[slot].outline, self[slot].epoch) = (outline, epoch);
            self.touch_dependants(slot);
            return Some((slot, None));
        }
        let reused = self.free.pop().or_else(|| self.evictable(pass));
        let slot = reused.unwrap_or(self.chunks.len() as Slot);
        if slot as usize >= self.capacity {
            return None;
        }
        let (key, mut evicted) = (outline.key, None);
        let (role, [is_held_back, is_dug, is_dug_away]) = (Role::Spare, [false; 3]);
        let chunk = Chunk { outline, role, parent: slot, epoch, held: pass, is_held_back, is_dug, is_dug_away };
        if reused.is_some() {
            let old = std::mem::replace(&mut self[slot], chunk);
            evicted = (old.role == Role::Spare).then_some(old.outline.key);
            evicted.and_then(|key| self.slots.remove(&key));
        } else {
            self.chunks.push(chunk);
            if self.chunks.len() > self.room {
                self.room = self.layout.next_room(self.room);
            }
        }
        self.slots.insert(key, slot);
        Some((slot, evicted))
    }

    fn evictable(&mut self, pass: u64) -> Option<Slot> {
        let count = self.chunks.len();
        if count < self.room {
            return None;
        }
        let mut around = (self.hand..count).chain(0..self.hand);
        let slot = around.find(|&slot| self.chunks[slot].role == Role::Spare && self.chunks[slot].held < pass)?;
        self.hand = slot + 1;
        Some(slot as Slot)
    }

    /// Frees a spare's slot.
    pub fn evict(&mut self, slot: Slot) {
        debug_assert_eq!(self[slot].role, Role::Spare);
        self[slot].role = Role::Free;
        self.slots.remove(&self.chunks[slot as usize].outline.key);
        self.free.push(slot);
    }

    /// Makes spares into leaves: the six faces, or the children of a leaf whose neighbours are all in the tree.
    pub fn attach(&mut self, parent: Option<Slot>, slots: &[Slot]) {
        for &slot in slots {
            (self[slot].role, self[slot].parent) = (Role::Leaf, parent.unwrap_or(slot));
        }
        self.size += slots.len();
        self.touched.extend(slots);
        if let Some(parent) = parent {
            self[parent].role = Role::Branch(slots.try_into().expect("a branch has four children"));
            self.touch_around(parent);
        }
    }

    /// Whether a branch could be a leaf without being two levels from any leaf that touches it.
    pub fn can_merge(&self, slot: Slot) -> bool {
        let is_leaf = |slot: Slot| self[slot].role == Role::Leaf;
        matches!(self[slot].role, Role::Branch(children) if children.into_iter().all(is_leaf))
            && self[slot].outline.key.finer_ring().filter_map(|key| self.find(key)).all(is_leaf)
    }

    /// Makes a branch a leaf. Its children become spares, or are evicted if older than `epoch`.
    pub fn merge(&mut self, slot: Slot, epoch: u64) {
        let Role::Branch(children) = std::mem::replace(&mut self[slot].role, Role::Leaf) else { return };
        for child in children {
            self[child].role = Role::Spare;
            if self[child].epoch < epoch {
                self.evict(child);
            }
        }
        self.size -= 4;
        self.touched.extend(children);
        self.touch_around(slot);
    }

    /// Touches a chunk that has all its neighbours, and the leaves around it.
    fn touch_around(&mut self, slot: Slot) {
        self.touched.push(slot);
        for key in self[slot].outline.key.finer_ring() {
            self.touched.push(self.covering(key));
        }
    }

    /// Touches whatever draws with a chunk's vertices: itself, its children, and their neighbours.
    fn touch_dependants(&mut self, slot: Slot) {
        let children = if let Role::Branch(children) = self[slot].role { children.to_vec() } else { vec![slot] };
        self.touched.push(slot);
        for leaf in children {
            self.touched.push(leaf);
            if self[leaf].role == Role::Leaf {
                for key in self[leaf].outline.key.neighbours() {
                    let neighbour = self.covering(key);
                    match self[neighbour].role {
                        Role::Branch(finer) => self.touched.extend(finer),
                        _ => self.touched.push(neighbour),
                    }
                }
            }
        }
    }
}
