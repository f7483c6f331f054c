//! Where the surface crosses a square, and the loops that such crossings make.

/// The corners of a square on a face of a cube, anticlockwise from outside, as steps along the next
/// two axes. Side `i` runs from corner `i` to the next.
pub(super) fn square(is_high_face: bool) -> [[usize; 2]; 4] {
    if is_high_face { [[0, 0], [1, 0], [1, 1], [0, 1]] } else { [[0, 0], [0, 1], [1, 1], [1, 0]] }
}

/// The edges that a cube's triangles have on one face, each from one side of it to another.
///
/// Two solid corners on a diagonal are always kept apart. That depends on the face alone, so the
/// cubes on both sides of it agree.
pub(super) fn segments(solid: [bool; 4]) -> impl Iterator<Item = (usize, usize)> {
    (0..4).filter(move |&side| solid[side] && !solid[(side + 1) % 4]).map(move |from| {
        let mut to = from;
        while solid[to] {
            to = (to + 3) % 4;
        }
        (from, to)
    })
}

/// Follows `next` round each loop, from its lowest member, and leaves it empty.
#[inline(always)]
pub(crate) fn visit_loops(next: &mut [Option<u8>], ring: &mut Vec<usize>, mut visit: impl FnMut(&[usize])) {
    for mut member in 0..next.len() {
        ring.clear();
        while let Some(following) = next[member].take() {
            ring.push(member);
            member = following.into();
        }
        if !ring.is_empty() {
            visit(ring);
        }
    }
}

/// The triangles that fill a loop from its member `apex`.
#[inline(always)]
pub(crate) fn fan<T: Copy>(ring: &[T], apex: usize) -> impl Iterator<Item = [T; 3]> {
    (2..ring.len()).map(move |step| [0, step - 1, step].map(|step| ring[(apex + step) % ring.len()]))
}
