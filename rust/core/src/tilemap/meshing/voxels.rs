//! A prop as a column of voxels through each of its pixels, with equal neighbours merged.

use glam::{IVec2, Vec2, Vec3};

use super::mesher::{DOWN, Mesher, Pass, UP};
use super::sprite::{Face, Sprite, slid_into};
use crate::tilemap::area::{Area, EAST, NORTH, Raster, SOUTH, STEPS, WEST};
use crate::tilemap::map::{BODY, CLEAR, share};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Body {
    /// Round, boxy or thin, as its silhouette suggests.
    Guessed,
    Boxy,
    /// Thin, and left open at the west and east ends where it goes on.
    Rail([bool; 2]),
}

/// Half the thickness at each pixel.
fn depths(sprite: &Sprite, body: Body) -> Raster<i32> {
    let (Area { min, max }, size) = (sprite.bounds, sprite.bounds.size());
    let is_drawn = |at| sprite.labels.get(at) != CLEAR;
    let width = |y| sprite.span(y, |label| label != CLEAR).map_or(0, |[from, to]| to - from);
    let thin = (sprite.cell_size.x / 8).max(1);
    let is_board = 2 * width(max.y - 1) <= size.x && 3 * width(min.y) >= 2 * size.x;
    let is_box = share(sprite.bounds.cells(), is_drawn) >= 0.92;
    Raster::from_fn(sprite.labels.size, |at| match body {
        _ if !is_drawn(at) => 0,
        Body::Rail(_) => {
            let is_post = is_drawn(at.with_y(min.y + 1)) && width(min.y + 1) < size.x;
            if is_post { thin + 1 } else { thin }
        }
        Body::Guessed if is_board => thin,
        Body::Guessed if !is_box => {
            let reach =
                |step: i32| (1..).take_while(|far| is_drawn(at + IVec2::new(step * far, 0))).count() as f32 + 0.5;
            // The half chord of a circle over this row's run of pixels.
            let chord = (reach(-1) * reach(1)).sqrt().min(sprite.cell_size.y as f32 / 2.0);
            let grain = thin as f32;
            ((chord / grain - 0.25).round() * grain).max(grain) as i32
        }
        _ => (size.x.min(size.y).min(sprite.cell_size.y) * 7 / 16).max(1),
    })
}

/// `origin` is the column of the picture that the model's origin is under. Returns half the thickness.
pub(super) fn build(mesher: &mut Mesher, sprite: &Sprite, body: Body, origin: Vec2, occlusion: f32) -> i32 {
    let (depths, bounds) = (depths(sprite, body), sprite.bounds);
    let light = |y: i32| 1.0 - 0.25 * occlusion * (y - bounds.min.y) as f32 / bounds.size().y as f32;
    let point = |at: IVec2, z: i32| Vec3::new(at.x as f32 - origin.x, origin.y - at.y as f32, z as f32);

    for (art, depth) in rectangles(bounds, |at| Some(depths.get(at)).filter(|&depth| depth > 0)) {
        let (size, light) = (art.size().as_vec2(), [light(art.min.y), light(art.max.y)]);
        sprite.paint(mesher, Pass::Solid, art, Face { side: SOUTH, at: point(art.min, depth), size, light });
        sprite.paint_behind(
            mesher,
            art,
            Face { side: NORTH, at: point(art.min.with_x(art.max.x), -depth), size, light },
        );
    }

    for (edge, side) in [(NORTH, UP), (EAST, EAST), (SOUTH, DOWN), (WEST, WEST)] {
        let is_hidden = |at: IVec2| match (body, edge) {
            (_, SOUTH) => at.y + 1 == origin.y as i32,
            (Body::Rail(open), EAST | WEST) => open[usize::from(edge == EAST)] && bounds.edge(edge).contains(at),
            _ => false,
        };
        let step = |at: IVec2| {
            let (depth, beyond) = (depths.get(at), depths.get(at + STEPS[edge]));
            // The line that the face lies in keeps a rectangle one pixel thick.
            (depth > beyond && !is_hidden(at)).then(|| (depth, beyond, at.dot(STEPS[edge])))
        };
        for (run, (depth, beyond, _)) in rectangles(bounds, step) {
            let ranges: &[[i32; 2]] =
                if beyond == 0 { &[[-depth, depth]] } else { &[[-depth, -beyond], [beyond, depth]] };
            let art = side_art(sprite, run, edge, if beyond == 0 { 2 * depth } else { 1 });
            for &[back, front] in ranges {
                let (thickness, size) = ((front - back) as f32, run.size().as_vec2());
                let (at, size) = match edge {
                    NORTH => (point(run.min, back), size.with_y(thickness)),
                    EAST => (point(run.min.with_x(run.max.x), front), size.with_x(thickness)),
                    SOUTH => (point(run.min.with_y(run.max.y), front), size.with_y(thickness)),
                    _ => (point(run.min, back), size.with_x(thickness)),
                };
                sprite.paint(
                    mesher,
                    Pass::Solid,
                    art,
                    Face { side, at, size, light: [light(run.min.y), light(run.max.y)] },
                );
            }
        }
    }
    depths.values.iter().copied().max().unwrap_or(0)
}

/// The art for the side of a run of pixels: the nearest that is not outline, or a prop would be black from there.
fn side_art(sprite: &Sprite, run: Area, edge: usize, thickness: i32) -> Area {
    let first = sprite.body_near((run.min + run.max - 1) / 2);
    let is_body = |area: &Area| area.cells().all(|at| sprite.labels.get(at) == BODY);
    let is_drawn = |area: &Area| area.cells().all(|at| sprite.labels.get(at) != CLEAR);
    let wide = sprite.span(first.y, |label| label == BODY).filter(|_| [EAST, WEST].contains(&edge)).map(|span| {
        let [from, to] = slid_into(first.x - thickness / 2, thickness, span);
        Area { min: run.min.with_x(from), max: run.max.with_x(to) }
    });
    let along = run.moved(STEPS[edge].abs() * (first - run.min));
    let is_tall = run.size().y > sprite.bounds.size().y / 2;
    wide.filter(|wide| is_body(wide) || is_tall && is_drawn(wide))
        .or(Some(along).filter(is_body))
        .unwrap_or(Area::of(first))
}

/// Covers the cells that have a value with rectangles of equal values.
fn rectangles<T: PartialEq + Copy>(area: Area, value: impl Fn(IVec2) -> Option<T>) -> Vec<(Area, T)> {
    let mut left = Raster::from_fn(area.size(), |at| value(area.min + at));
    let mut found = Vec::new();
    for start in left.area().cells() {
        let Some(value) = left.get(start) else { continue };
        let mut rectangle = Area::of(start);
        for side in [EAST, SOUTH] {
            while rectangle.edge(side).cells().all(|at| left.get(at + STEPS[side]) == Some(value)) {
                rectangle.max += STEPS[side];
            }
        }
        rectangle.cells().for_each(|at| left.set(at, None));
        found.push((rectangle.moved(area.min), value));
    }
    found
}
