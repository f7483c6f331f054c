//! Points laid out for editing, and the state of the ground at them.

use glam::DVec3;

use super::extent::Extent;

/// Points that an edit takes or skips together.
pub(super) const GROUP: usize = 64;

pub(super) struct Group {
    pub axes: [[f64; GROUP]; 3],
    pub extent: Extent,
    /// Of a ball that holds it.
    pub centre: DVec3,
    pub radius: f64,
}

/// Points that are near each other in the list should be so in space.
pub struct Batch {
    pub(super) groups: Vec<Group>,
}

impl Batch {
    pub fn new(points: &[DVec3]) -> Batch {
        let group_of = |points: &[DVec3]| {
            let (mut axes, mut low, mut high) =
                (points[0].to_array().map(|first| [first; GROUP]), points[0], points[0]);
            for (index, &point) in points.iter().enumerate() {
                [axes[0][index], axes[1][index], axes[2][index]] = point.to_array();
                (low, high) = (low.min(point), high.max(point));
            }
            let centre = low.midpoint(high);
            Group { axes, extent: Extent::between(low, high), centre, radius: centre.distance(high) }
        };
        Batch { groups: points.chunks(GROUP).map(group_of).collect() }
    }
}

/// The samples of a box, which lists them along its first axis first, as bricks of a group each.
/// Bricks at its far sides repeat samples.
pub(super) fn brick_order(size: [usize; 3]) -> Vec<usize> {
    const SIDE: usize = 4;
    let [across, down, deep] = size.map(|size| size.div_ceil(SIDE));
    let sample = |index: usize| {
        let (brick, within) = (index / GROUP, index % GROUP);
        let corner = [brick % across, brick / across % down, brick / across / down];
        let [x, y, z] = [0, 1, 2].map(|axis| (SIDE * corner[axis] + (within >> (2 * axis)) % SIDE).min(size[axis] - 1));
        (z * size[1] + y) * size[0] + x
    };
    (0..across * down * deep * GROUP).map(sample).collect()
}

/// What edits have done to a sample, besides changing its distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark(u32);

impl Mark {
    /// Whether its distance is no longer the base field's.
    #[inline]
    pub fn is_moved(self) -> bool {
        self.0 & 1 == 1
    }

    /// The place in the log of the edit that gave it its matter.
    #[inline]
    pub fn giver(self) -> Option<usize> {
        (self.0 as usize >> 1).checked_sub(1)
    }

    #[inline(always)]
    pub(super) fn moved(self, is_moved: bool) -> Mark {
        Mark(self.0 | u32::from(is_moved))
    }

    #[inline(always)]
    pub(super) fn given(self, is_given: bool, place: u32) -> Mark {
        if is_given { Mark(self.0 & 1 | (place + 1) << 1) } else { self }
    }
}

/// One of each for every point of a batch, and then padding up to a whole group.
#[derive(Clone, Debug)]
pub struct Samples {
    pub distances: Vec<f32>,
    pub marks: Vec<Mark>,
}

impl Samples {
    pub fn untouched(mut distances: Vec<f32>) -> Samples {
        distances.resize(distances.len().next_multiple_of(GROUP), 0.0);
        Samples { marks: vec![Mark::default(); distances.len()], distances }
    }
}
