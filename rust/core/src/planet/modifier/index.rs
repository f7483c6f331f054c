//! Finds the things whose caps touch a cap.
//!
//! It is a binary radix tree over the Morton codes of the caps' axes, with a box around each subtree
//! (Karras, "Maximizing Parallelism in the Construction of BVHs, Octrees, and k-d Trees", 2012). A change
//! copies one path and shares the rest, so workers keep reading the version that they started with.

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::DVec3;

use crate::planet::geometry::Cap;

pub(super) struct Index<T>(Option<Arc<Node<T>>>);

impl<T> Default for Index<T> {
    fn default() -> Self {
        Index(None)
    }
}

impl<T> Clone for Index<T> {
    fn clone(&self) -> Self {
        Index(self.0.clone())
    }
}

struct Node<T> {
    low: DVec3,
    high: DVec3,
    /// That of any leaf below.
    key: u128,
    content: Content<T>,
}

enum Content<T> {
    Leaf(Cap, T),
    /// All keys below agree on their first `shared` bits, and the next bit picks the child.
    Branch {
        shared: u32,
        children: [Arc<Node<T>>; 2],
    },
}

fn key_of(cap: &Cap, id: u64) -> u128 {
    const BITS: u32 = 21;
    let cell = ((cap.axis + 1.0) / 2.0 * f64::from((1 << BITS) - 1)).as_u64vec3();
    let morton = (0..BITS).rev().fold(0, |code, bit| {
        let digit = (cell >> bit) & 1;
        code << 3 | digit.x << 2 | digit.y << 1 | digit.z
    });
    u128::from(morton) << 64 | u128::from(id)
}

fn side_of(key: u128, shared: u32) -> usize {
    (key >> (127 - shared)) as usize & 1
}

impl<T> Node<T> {
    fn join(a: Arc<Self>, b: Arc<Self>) -> Arc<Self> {
        let (low, high, key) = (a.low.min(b.low), a.high.max(b.high), a.key);
        let shared = (a.key ^ b.key).leading_zeros();
        let children = if a.key < b.key { [a, b] } else { [b, a] };
        Arc::new(Node { low, high, key, content: Content::Branch { shared, children } })
    }

    fn with(self: &Arc<Self>, leaf: Arc<Self>) -> Arc<Self> {
        match &self.content {
            Content::Branch { shared, children } if (self.key ^ leaf.key).leading_zeros() >= *shared => {
                let side = side_of(leaf.key, *shared);
                Node::join(children[side].with(leaf), children[1 - side].clone())
            }
            _ if self.key == leaf.key => leaf,
            _ => Node::join(self.clone(), leaf),
        }
    }

    fn without(self: &Arc<Self>, key: u128) -> Option<Arc<Self>> {
        let Content::Branch { shared, children } = &self.content else {
            return (self.key != key).then(|| self.clone());
        };
        let side = side_of(key, *shared);
        Some(children[side].without(key).into_iter().fold(children[1 - side].clone(), Node::join))
    }

    #[inline]
    fn is_near(&self, cap: &Cap) -> bool {
        cap.axis.distance_squared(cap.axis.max(self.low).min(self.high)) <= cap.angle * cap.angle
    }

    fn search<'a>(&'a self, cap: &Cap, visit: &mut impl FnMut(&'a T) -> ControlFlow<()>) -> ControlFlow<()> {
        match &self.content {
            Content::Leaf(own, value) if own.touches(cap) => visit(value),
            Content::Leaf(..) => ControlFlow::Continue(()),
            Content::Branch { children, .. } => {
                children.iter().filter(|child| child.is_near(cap)).try_for_each(|child| child.search(cap, visit))
            }
        }
    }
}

impl<T> Index<T> {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// `id` tells apart the things that share a place.
    pub(super) fn insert(&mut self, cap: Cap, id: u64, value: T) {
        // A chord is shorter than its angle.
        let (low, high) = (cap.axis - cap.angle, cap.axis + cap.angle);
        let leaf = Arc::new(Node { low, high, key: key_of(&cap, id), content: Content::Leaf(cap, value) });
        self.0 = Some(self.0.iter().fold(leaf, |leaf, root| root.with(leaf)));
    }

    /// `cap` and `id` are those that it was inserted with.
    pub(super) fn remove(&mut self, cap: Cap, id: u64) {
        self.0 = self.0.as_ref().and_then(|root| root.without(key_of(&cap, id)));
    }

    /// Whether `test` holds for something that touches `cap`. It stops at the first.
    #[inline]
    pub(super) fn any<'a>(&'a self, cap: &Cap, mut test: impl FnMut(&'a T) -> bool) -> bool {
        let mut visit = |value| if test(value) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        self.0.as_ref().is_some_and(|root| root.is_near(cap) && root.search(cap, &mut visit).is_break())
    }

    #[inline]
    pub(super) fn for_each<'a>(&'a self, cap: &Cap, mut visit: impl FnMut(&'a T)) {
        self.any(cap, |value| {
            visit(value);
            false
        });
    }
}
