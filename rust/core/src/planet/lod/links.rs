//! Who owns each border vertex.
//!
//! The owner is the coarsest leaf that touches the vertex, ties going to the lower key. Every leaf
//! computes the vertex from the owner's data, so all get the same bits and no crack can open.

use glam::I64Vec2;

use super::tree::{Role, Tree};
use crate::planet::geometry::{Heights, Key};
use crate::planet::tile::{Link, Record, Slot};

/// A chunk's record, and the heights that its vertices can be drawn at.
pub(super) fn link(tree: &Tree, slot: Slot, res: usize) -> (Record, Heights) {
    let chunk = &tree[slot];
    let key = chunk.outline.key;
    let mut record = Record {
        origin: chunk.outline.origin.as_vec3().to_array(),
        parent_edge: if chunk.parent == slot { 0.0 } else { tree[chunk.parent].outline.edge as f32 },
        parent: chunk.parent as f32,
        quarter: (key.at() & 1).as_vec2().to_array(),
        depth: key.depth() as f32,
        links: Default::default(),
    };
    let mut heights = morphing_heights(tree, slot);
    if chunk.role != Role::Leaf {
        return (record, heights);
    }

    // A branch's leaves are finer than this one, so they own nothing of it.
    let around: [(Key, Slot); 9] = std::array::from_fn(|part| {
        let neighbour = key.step(part as i64 % 3 - 1, part as i64 / 3 - 1).filter(|_| part != 4);
        let leaf = neighbour.map(|key| tree.covering(key)).filter(|&slot| tree[slot].role == Role::Leaf);
        leaf.map_or((key, slot), |leaf| (tree[leaf].outline.key, leaf))
    });
    let res = res as i64;
    for (part, link) in record.links.iter_mut().enumerate() {
        let (column, row) = (part % 3, part / 3);
        let (owner_key, owner) = around[part].min(around[3 + column]).min(around[3 * row + 1]).min(around[4]);
        let [from, to] = [[0, 0, res], [0, res, res]]
            .map(|ends| index_in(owner_key, key, I64Vec2::new(ends[column], ends[row]), res));
        let shift = key.depth() - owner_key.depth();
        let stride = (to - from) >> (res.ilog2() - shift);
        *link = Link { owner: owner as f32, first: from as f32, stride: stride as f32, shift: shift as f32 };
        if owner != slot {
            heights = heights.union(morphing_heights(tree, owner));
        }
    }
    (record, heights)
}

/// The index in `owner` of a vertex of `chunk`.
#[inline]
fn index_in(owner: Key, chunk: Key, vertex: I64Vec2, res: i64) -> i64 {
    let mut on_face = chunk.at() * res + vertex;
    if owner.face() != chunk.face() {
        let n = res << chunk.depth();
        on_face = (owner.face().unfold(chunk.face().fold(2 * on_face - n, n)) + n) >> 1;
    }
    let vertex = (on_face >> (chunk.depth() - owner.depth())) - owner.at() * res;
    vertex.y * (res + 1) + vertex.x
}

/// A chunk's own heights, and those of the part of its parent that it morphs into.
#[inline]
fn morphing_heights(tree: &Tree, slot: Slot) -> Heights {
    let chunk = &tree[slot];
    let quarter = chunk.outline.key.at() & 1;
    chunk.outline.bounds.heights.union(tree[chunk.parent].outline.quarters[(quarter.x + 2 * quarter.y) as usize])
}
