//! What the pixels of one cell show.

use glam::{IVec2, Vec3};

use super::tile::Picture;
use crate::tilemap::area::{Area, EAST, NORTH, Raster, SOUTH, STEPS, WEST};

pub(crate) const CLEAR: u8 = 0;
pub(crate) const OUTLINE: u8 = 1;
/// The label of the first blob. The others follow it.
pub(crate) const BODY: u8 = 2;

/// An outline is darker than this.
const DARK: f32 = 0.25;
const MOST_BLOBS: usize = 32;

pub(super) fn is_drawn(pixel: [u8; 4]) -> bool {
    pixel[3] >= 128
}

fn rgb(pixel: [u8; 4]) -> Vec3 {
    Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()) / 255.0
}

fn luma(pixel: [u8; 4]) -> f32 {
    rgb(pixel).dot(Vec3::new(0.3, 0.59, 0.11))
}

pub(super) fn is_green(color: Vec3) -> bool {
    color.y > 1.05 * color.x.max(color.z)
}

/// The share of `cells` for which `holds`.
pub(crate) fn share<T>(cells: impl Iterator<Item = T>, holds: impl Fn(T) -> bool) -> f32 {
    let (held, all) = cells.fold((0, 0), |(held, all), cell| (held + u32::from(holds(cell)), all + 1));
    held as f32 / all.max(1) as f32
}

/// The share of a picture that is green, not counting what may be outline.
pub(super) fn greenness(pixels: &Picture) -> f32 {
    let counts = |pixel: &&[u8; 4]| is_drawn(**pixel) && (luma(**pixel) >= DARK || is_green(rgb(**pixel)));
    share(pixels.values.iter().filter(counts), |&pixel| is_green(rgb(pixel)))
}

/// Clears the ground that an opaque tile has painted around its subject, if it has any.
pub(super) fn cut_out(pixels: &mut Picture, ground: &[[u8; 4]]) {
    let (mut cut, last) = (pixels.clone(), pixels.size - 1);
    let corners = [IVec2::ZERO, last.with_y(0), last.with_x(0), last];
    let is_ground = |pixel| is_drawn(pixel) && ground.contains(&pixel);
    let cleared: usize = corners.iter().map(|&corner| cut.flood(corner, [0; 4], is_ground).len()).sum();
    if (0.06..0.94).contains(&(cleared as f32 / pixels.values.len() as f32)) {
        *pixels = cut;
    }
}

pub(crate) struct Art {
    pub labels: Raster<u8>,
    /// For each blob and side, a bit for each pixel where the blob's body reaches the edge.
    /// There is one blob, unless the cell shows parts of several trees.
    pub contacts: Vec<[u64; 4]>,
    /// The pixels that are drawn.
    pub bounds: Area,
    /// The share of the cell that is drawn.
    pub fill: f32,
    /// The share of each edge that is drawn.
    pub rims: [f32; 4],
    /// The share of each edge that is outline.
    pub inked: [f32; 4],
    /// The mean, without the outline.
    pub color: Vec3,
    /// How far from plain the left and right halves are.
    pub roughness: [f32; 2],
    pub is_outlined: bool,
    /// Whether its rows are full of gaps, as stems and blades are.
    pub is_wispy: bool,
    /// Whether it has a frame that touches no edge.
    pub is_window: bool,
}

impl Art {
    pub(crate) fn read(pixels: &Picture, may_be_crowd: bool) -> Art {
        let (area, ink) = (pixels.area(), outline_luma(pixels));
        let label = |at| match pixels.get(at) {
            pixel if !is_drawn(pixel) => CLEAR,
            pixel if ink.is_some_and(|ink| luma(pixel) <= ink) => OUTLINE,
            _ => BODY,
        };
        let mut labels = Raster::from_fn(pixels.size, label);
        if !labels.values.contains(&BODY) {
            labels.values.iter_mut().filter(|label| **label == OUTLINE).for_each(|label| *label = BODY);
        }
        let fill = share(labels.values.iter(), |&label| label != CLEAR);
        let blobs = if may_be_crowd && fill < 1.0 { split_crowd(&mut labels) } else { 1 };

        let body = || area.cells().filter(|&at| labels.get(at) >= BODY).map(|at| rgb(pixels.get(at)));
        let sides = [NORTH, EAST, SOUTH, WEST];
        let contact = |blob: u8, side| {
            let (edge, length) = (area.edge(side).cells().enumerate(), area.edge(side).count().max(64));
            edge.filter(|&(_, at)| labels.get(at) == BODY + blob).fold(0, |bits, (i, _)| bits | 1 << (i * 64 / length))
        };
        let inked = sides.map(|side| share(area.edge(side).cells(), |at| labels.get(at) == OUTLINE));
        let half = pixels.size.x / 2;
        let halves = [Area { max: area.max.with_x(half), ..area }, Area { min: IVec2::new(half, 0), ..area }];
        let is_inked = share(labels.values.iter(), |&label| label == OUTLINE) > 0.1;
        Art {
            contacts: (0..blobs).map(|blob| sides.map(|side| contact(blob, side))).collect(),
            bounds: Area::around(area.cells().filter(|&at| labels.get(at) != CLEAR)),
            fill,
            rims: sides.map(|side| share(area.edge(side).cells(), |at| labels.get(at) != CLEAR)),
            inked,
            color: body().sum::<Vec3>() / body().count().max(1) as f32,
            roughness: halves.map(|half| roughness(pixels, half)),
            is_outlined: labels.values.contains(&OUTLINE),
            is_wispy: blobs == 1 && fill < 0.7 && density(&labels) < 0.82,
            is_window: fill == 1.0 && is_inked && inked.iter().all(|&share| share == 0.0),
            labels,
        }
    }

    /// The share of an edge that is body, and so may go on in the next cell.
    pub(crate) fn openness(&self, side: usize) -> f32 {
        self.rims[side] - self.inked[side]
    }

    /// Whether it fills its cell like a part of a wall or a floor.
    pub(crate) fn is_solid(&self) -> bool {
        let reaches = |a: usize, b: usize| self.rims[a].max(self.rims[b]) >= 0.9;
        let stands_alone = self.fill < 1.0 && self.openness(EAST).max(self.openness(WEST)) < 0.1;
        let is_one = self.contacts.len() == 1;
        self.fill >= 0.85 && reaches(NORTH, SOUTH) && reaches(EAST, WEST) && is_one && !stands_alone
    }
}

/// The share of body between the first and the last of each row.
fn density(labels: &Raster<u8>) -> f32 {
    let within = labels.values.chunks(labels.size.x as usize).flat_map(|row| {
        let ends = row.iter().position(|&label| label >= BODY).zip(row.iter().rposition(|&label| label >= BODY));
        ends.map_or(&[][..], |(first, last)| &row[first..=last])
    });
    share(within, |&label| label >= BODY)
}

/// The lightest that the outline gets. `None` if the silhouette has none.
fn outline_luma(pixels: &Picture) -> Option<f32> {
    let area = pixels.area();
    let is_clear = |at| area.contains(at) && !is_drawn(pixels.get(at));
    let rim = area.cells().filter(|&at| !is_clear(at) && STEPS.iter().any(|&step| is_clear(at + step)));
    let mut lumas: Vec<f32> = rim.map(|at| luma(pixels.get(at))).collect();
    lumas.sort_by(f32::total_cmp);
    let typical = lumas.get(lumas.len() * 3 / 5).copied().unwrap_or(DARK - 0.06);
    (typical < DARK).then_some(typical + 0.03)
}

/// Labels each patch of body that the outline encloses, if several run off the cell. Returns how many there are.
fn split_crowd(labels: &mut Raster<u8>) -> u8 {
    const UNSEEN: u8 = u8::MAX;
    let (area, least) = (labels.area(), labels.values.len() / 24);
    let mut split = Raster::from_fn(labels.size, |at| if labels.get(at) == BODY { UNSEEN } else { labels.get(at) });
    let mut blobs = Vec::new();
    for at in area.cells() {
        if split.get(at) == UNSEEN {
            let blob = split.flood(at, OUTLINE, |label| label == UNSEEN);
            blobs.extend((blob.len() >= least / 2).then_some(blob));
        }
    }
    let runs_off = |blob: &&Vec<IVec2>| blob.len() >= least && blob.iter().any(|&at| !area.grown(-1).contains(at));
    if blobs.iter().filter(runs_off).count() < 2 || blobs.len() > MOST_BLOBS {
        return 1;
    }
    for (index, blob) in blobs.iter().enumerate() {
        blob.iter().for_each(|&at| split.set(at, BODY + index as u8));
    }
    *labels = split;
    blobs.len() as u8
}

/// The variance along rows, so that a plinth or a beam counts as plain. Holes count as very rough.
fn roughness(pixels: &Picture, area: Area) -> f32 {
    let of_row = |y| {
        let row = (area.min.x..area.max.x).map(|x| pixels.get(IVec2::new(x, y)));
        let mean = row.clone().map(rgb).sum::<Vec3>() / area.size().x.max(1) as f32;
        row.map(|pixel| if is_drawn(pixel) { rgb(pixel).distance_squared(mean) } else { 1.0 }).sum::<f32>()
    };
    (area.min.y..area.max.y).map(of_row).sum::<f32>() / area.count().max(1) as f32
}
