//! A tree as a stack of stepped discs, each as wide as its rows of art, which show on all four sides.

use glam::{IVec2, Vec2, Vec3};

use super::mesher::{DOWN, Mesher, Pass, UP};
use super::sprite::{Face, Sprite, slid_into};
use crate::tilemap::area::{Area, EAST, WEST};
use crate::tilemap::map::BODY;

/// The most different radii, which keeps detailed art from making many discs.
const RADII: i32 = 7;

struct Disc {
    rows: [i32; 2],
    /// The columns that are body in all of its rows.
    span: [i32; 2],
    radius: i32,
}

impl Disc {
    /// The corners of one quarter, from the middle of a side to the middle of the next: how far across and out.
    fn steps(&self) -> Vec<IVec2> {
        let (radius, share) = (self.radius, |share: f32| (share * self.radius as f32).round() as i32);
        let corners = match radius {
            ..=1 => vec![(radius, radius)],
            2..=3 => vec![(radius - 1, radius), (radius, radius - 1)],
            _ => vec![(share(0.45), radius), (share(0.8), share(0.8)), (radius, share(0.45))],
        };
        corners.into_iter().map(IVec2::from).collect()
    }
}

/// Returns the point of the picture that the model's origin stands on.
pub(super) fn build(mesher: &mut Mesher, sprite: &Sprite, occlusion: f32) -> Vec2 {
    let (discs, axis) = discs_of(sprite);
    let (Some(first), Some(last)) = (discs.first(), discs.last()) else { return Vec2::ZERO };
    let (top, foot) = (first.rows[0], last.rows[1]);
    let light = |y: i32| 1.0 - 0.5 * occlusion * (y - top) as f32 / (foot - top) as f32;
    for (index, disc) in discs.iter().enumerate() {
        let ([from, to], steps) = (disc.rows, disc.steps());
        let middle = (disc.span[0] + disc.span[1]) / 2;
        // Each is a range across the disc, and how far out it reaches there.
        let mut strips = vec![(-steps[0].x, steps[0].x, steps[0].y)];
        strips.extend(
            steps.windows(2).flat_map(|pair| [(pair[0].x, pair[1].x, pair[1].y), (-pair[1].x, -pair[0].x, pair[1].y)]),
        );
        for (left, right, out) in strips {
            let [start, end] = slid_into(middle + left, right - left, disc.span);
            let art = Area { min: IVec2::new(start, from), max: IVec2::new(end, to) };
            let width = (right - left) as f32;
            for side in 0..4 {
                let facing = mesher.facings[side];
                let at = facing.across * left as f32 + facing.out * out as f32 + Vec3::Y * (foot - from) as f32;
                let face =
                    Face { side, at, size: Vec2::new(width, (to - from) as f32), light: [light(from), light(to)] };
                sprite.paint(mesher, Pass::Solid, art, face);
            }
            let above = index.checked_sub(1).map_or(0, |above| discs[above].radius);
            let below = discs.get(index + 1).map_or(i32::MAX, |below| below.radius);
            for (side, next, y, row, z) in [(UP, above, from, from, -out), (DOWN, below, to, to - 1, out)] {
                if next < disc.radius {
                    let at = Vec3::new(left as f32, (foot - y) as f32, z as f32);
                    let face = Face { side, at, size: Vec2::new(width, 2.0 * out as f32), light: [light(y); 2] };
                    sprite.paint(mesher, Pass::Solid, Area::of(IVec2::new((start + end) / 2, row)), face);
                }
            }
        }
    }
    let widest = discs.iter().map(|disc| disc.radius).max().unwrap_or(0);
    Vec2::new(axis, (sprite.bounds.max.y - widest.min(sprite.cell_size.y / 2)) as f32)
}

/// From the top down, and the column that they are centred on. The outline is left out: on a round
/// thing it would be stripes. The discs grow by about its width instead.
fn discs_of(sprite: &Sprite) -> (Vec<Disc>, f32) {
    let rows = sprite.bounds.min.y..sprite.bounds.max.y;
    let spans: Vec<_> = rows.filter_map(|y| Some((y, sprite.span(y, |label| label == BODY)?))).collect();
    let (left, right) =
        spans.iter().fold((i32::MAX, 0), |(left, right), (_, span)| (left.min(span[0]), right.max(span[1])));
    // Half a tree, cut off by the edge of its cell, is made whole.
    let is_cut = |side: usize, x: i32| {
        let rows = spans.iter().filter(|(_, span)| span[usize::from(side == EAST)] == x).count();
        x % sprite.cell_size.x == 0 && 10 * rows >= 9 * spans.len()
    };
    let (axis, halves) = match (is_cut(WEST, left), is_cut(EAST, right)) {
        (true, false) => (left as f32, 1),
        (false, true) => (right as f32, 1),
        _ => ((left + right) as f32 / 2.0, 2),
    };
    let is_outlined = sprite.is_outlined();
    let grain = ((right - left) / halves / RADII).max(1);
    let mut discs: Vec<Disc> = Vec::new();
    for (y, span) in spans {
        let bare = (span[1] - span[0] + halves - 1) / halves;
        let grown = bare + if is_outlined { (bare / 2).min((sprite.cell_size.x / 16).max(1)) } else { 0 };
        let radius = ((grown + grain / 2) / grain * grain).max(1);
        let top = discs.last().map_or(y, |last| last.rows[1]);
        match discs.last_mut() {
            Some(last) if last.radius == radius && last.span[0].max(span[0]) < last.span[1].min(span[1]) => {
                (last.rows[1], last.span) = (y + 1, [last.span[0].max(span[0]), last.span[1].min(span[1])]);
            }
            _ => discs.push(Disc { rows: [top, y + 1], span, radius }),
        }
    }
    (discs, axis)
}
