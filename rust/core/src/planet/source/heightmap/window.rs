//! Bilinear filtering of four channels over a tile.
//!
//! The pixels under the tile are first copied out as floats, which settles types, voids, the date line
//! and the poles once for each pixel, and leaves none of them to the loop over samples.

use fearless_simd::Simd;
use glam::DVec2;

use super::chart::Chart;
use super::footprint::{Footprint, Plane, planes};
use crate::simd::{Lanes, Single, Vector, WIDEST};

/// Beside a pole a tile spans thousands of columns. Past this many pixels to a sample, each reads its own four.
const MOST_PIXELS_PER_SAMPLE: usize = 8;

pub(super) type Pixel = [f32; 4];

/// `fill` writes the pixels of a row, from a column on.
#[inline(always)]
pub(super) fn filter<S: Simd>(
    simd: S,
    footprint: &Footprint,
    chart: &Chart,
    fill: &mut dyn FnMut(i64, i64, &mut [Pixel]),
) -> [Plane; 4] {
    let (len, lanes, [least, greatest]) = (footprint.len(), Single::<S>::LEN, chart.limits());
    let centre = chart.pixel_of(footprint.centre);
    let anchor = centre.clamp(least, greatest).floor();
    let (mut places, mut first, mut last) = (planes::<2>(len), DVec2::ZERO, DVec2::ZERO);
    for axis in 0..2 {
        let zero = Single::zero(simd);
        let (low, high) = (zero + (least - anchor)[axis], zero + (greatest - anchor)[axis]);
        let (mut lowest, mut highest, mut ends) = (high, low, [[0.0; WIDEST]; 2]);
        for at in (0..len).step_by(lanes) {
            let offset = Single::read(simd, &footprint.offsets[axis][at..]);
            let place = (offset * chart.scale[axis] + (centre - anchor)[axis]).max(low).min(high);
            place.write(&mut places[axis][at..]);
            (lowest, highest) = (lowest.min(place), highest.max(place));
        }
        lowest.floor().write(&mut ends[0]);
        highest.floor().write(&mut ends[1]);
        first[axis] = ends[0][..lanes].iter().copied().fold(f32::INFINITY, f32::min).into();
        last[axis] = ends[1][..lanes].iter().copied().fold(f32::NEG_INFINITY, f32::max).into();
    }
    let (corner, size) = ((anchor + first).as_i64vec2(), (last - first + 2.0).as_usizevec2());
    if size.x * size.y > MOST_PIXELS_PER_SAMPLE * len {
        return filter_sparsely(anchor, &places, fill);
    }
    let mut window = vec![[0.0; 4]; size.x * size.y];
    window.chunks_mut(size.x).zip(corner.y..).for_each(|(row, y)| fill(corner.x, y, row));

    let mut channels = planes::<4>(len);
    let [mut cells, mut rights, mut downs] = [[0.0; WIDEST]; 3];
    for at in (0..len).step_by(lanes) {
        let (x, y) = (Single::read(simd, &places[0][at..]), Single::read(simd, &places[1][at..]));
        let (right, down) = (x - x.floor(), y - y.floor());
        let cell = (y.floor() + -first.y) * size.x as f64 + (x.floor() + -first.x);
        cell.write(&mut cells);
        // Close to the ground, whole vectors lie between the same four pixels.
        if cells[..lanes].iter().fold(true, |same, &cell| same & (cell == cells[0])) {
            let [a, b, c, d] = corners(&window, size.x, cells[0] as u32 as usize);
            for channel in 0..4 {
                let above = Single::splat(simd, a[channel]).lerp(Single::splat(simd, b[channel]), right);
                let below = Single::splat(simd, c[channel]).lerp(Single::splat(simd, d[channel]), right);
                above.lerp(below, down).write(&mut channels[channel][at..]);
            }
        } else {
            right.write(&mut rights);
            down.write(&mut downs);
            let mut pixels = [[0.0; 4]; WIDEST];
            for lane in 0..lanes {
                pixels[lane] = mix(corners(&window, size.x, cells[lane] as u32 as usize), rights[lane], downs[lane]);
            }
            for channel in 0..4 {
                let values = &mut channels[channel][at..][..lanes];
                for lane in 0..lanes {
                    values[lane] = pixels[lane][channel];
                }
            }
        }
    }
    channels
}

fn filter_sparsely(anchor: DVec2, places: &[Plane; 2], fill: &mut dyn FnMut(i64, i64, &mut [Pixel])) -> [Plane; 4] {
    let (mut channels, mut pixels) = (planes::<4>(places[0].len()), [[0.0; 4]; 4]);
    for (index, (&x, &y)) in places[0].iter().zip(&places[1]).enumerate() {
        let corner = (anchor + DVec2::new(x.into(), y.into()).floor()).as_i64vec2();
        fill(corner.x, corner.y, &mut pixels[..2]);
        fill(corner.x, corner.y + 1, &mut pixels[2..]);
        let pixel = mix(pixels, x - x.floor(), y - y.floor());
        (0..4).for_each(|channel| channels[channel][index] = pixel[channel]);
    }
    channels
}

#[inline(always)]
fn corners(window: &[Pixel], width: usize, cell: usize) -> [Pixel; 4] {
    let (above, below) = (&window[cell..cell + 2], &window[cell + width..cell + width + 2]);
    [above[0], above[1], below[0], below[1]]
}

/// Equal pixels give exactly their value, so full cover is exactly 1.
#[inline(always)]
fn mix(pixels: [Pixel; 4], right: f32, down: f32) -> Pixel {
    let [a, b, c, d] = pixels.map(glam::Vec4::from_array);
    let (above, below) = (a + (b - a) * right, c + (d - c) * right);
    (above + (below - above) * down).to_array()
}
