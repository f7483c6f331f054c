//! A map's part of one tile.
//!
//! Heights are bilinear. Slopes are found at the pixels and filtered in turn, so that light shows no
//! creases between pixels, and a normal depends on nothing but its direction and its tile's depth.

use fearless_simd::Simd;
use glam::DVec2;

use super::chart::Chart;
use super::colors::ColorMap;
use super::footprint::{Footprint, Plane};
use super::relief::Relief;
use super::window::{Pixel, filter};
use crate::planet::geometry::{Patch, between_vertices};
use crate::planet::tile::{Climate, Samples, Spot, encode_normal, normal_of};
use crate::simd::{Lanes, Single, Vector, WIDEST, cross};

pub(super) struct Sheet<'a> {
    relief: &'a Relief,
    patch: &'a Patch,
    chart: Chart<'a>,
    footprint: Footprint,
    /// Metres above the radius.
    heights: Plane,
    /// Metres to a radian, toward the east and the north.
    gradients: [Plane; 2],
    /// The map's share of the ground. `None` where that is all of it.
    shares: Option<Plane>,
}

impl<'a> Sheet<'a> {
    /// `None` if the tile lies wholly past the map's rim.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, relief: &'a Relief, patch: &'a Patch) -> Option<Sheet<'a>> {
        let (place, elevation) = (&relief.place, &*relief.elevation);
        let footprint = Footprint::new(simd, patch, place);
        let weights = if place.has_rim() { footprint.weights(simd, place) } else { Vec::new() };
        if place.has_rim() && is_all(&weights, 0.0) {
            return None;
        }
        let chart = Chart::for_spacing(&elevation.pyramid, spacing(patch), place, elevation.has_samples_on_edges);
        let mut rows = Rows { relief, chart: &chart, values: Default::default() };
        let [mut heights, mut east, mut north, mut shares] =
            filter(simd, &footprint, &chart, &mut |x, y, pixels| rows.fill(x, y, pixels));
        if elevation.survey.has_voids {
            for plane in [&mut heights, &mut east, &mut north] {
                plane.iter_mut().zip(&shares).for_each(|(value, cover)| *value /= cover.max(1e-20));
            }
        }
        shares.iter_mut().zip(&weights).for_each(|(share, weight)| *share *= weight);
        let shares = (!relief.covers_all() && !is_all(&shares, 1.0)).then_some(shares);
        let mut sheet = Sheet { relief, patch, chart, footprint, heights, gradients: [east, north], shares };
        sheet.add_detail();
        Some(sheet)
    }

    pub(super) fn needs_base(&self) -> bool {
        self.shares.is_some()
    }

    #[inline(always)]
    fn add_detail(&mut self) {
        // Noise comes in over the three depths below a pixel's size; any sooner, and it would alias.
        let strength = ((self.relief.pixel / spacing(self.patch)).log2() / 3.0).min(1.0) as f32;
        let Some(detail) = self.relief.detail.as_ref().filter(|_| strength > 0.0) else { return };
        let (grid, radius) = (detail.relief_of(self.patch), self.relief.radius as f32);
        for index in 0..self.footprint.len() {
            let [east, north] = self.footprint.slopes_of(index, grid.normals[index]);
            self.heights[index] += (grid.base as f32 + grid.heights[index]) * strength;
            self.gradients[0][index] += east * radius * strength;
            self.gradients[1][index] += north * radius * strength;
        }
    }

    /// The finished tile. `base` is the base's own, if [`Sheet::needs_base`].
    #[inline(always)]
    pub(super) fn finish<S: Simd>(mut self, simd: S, colors: Option<&ColorMap>, base: Option<&Samples>) -> Samples {
        let (size, step) = (self.patch.size(), self.patch.res() / self.patch.lattice.chunk_res);
        let shares = self.shares.take().unwrap_or_default();
        let mut heights = Vec::with_capacity((self.patch.lattice.chunk_res + 1).pow(2));
        for y in (0..size).step_by(step) {
            let row = self.heights[y * size..][..size].iter().step_by(step);
            heights.extend(row.map(|&height| self.relief.possible(height.into())));
        }
        if let Some(base) = base {
            let vertices = (0..size).step_by(step).flat_map(|y| (0..size).step_by(step).map(move |x| y * size + x));
            for ((height, under), index) in heights.iter_mut().zip(&base.heights).zip(vertices) {
                *height = under + (*height - under) * f64::from(shares[index]);
            }
            self.blend_slopes(base, &shares);
        }
        let mut samples = self.shade(simd, colors, heights);
        if let Some(base) = base {
            for (index, &share) in shares[..size * size].iter().enumerate() {
                let [own, under] = [samples.colors[index], base.colors[index]].map(u32::to_le_bytes);
                let mix = |at: usize| (f32::from(under[at]) * (1.0 - share) + f32::from(own[at]) * share + 0.5) as u8;
                samples.colors[index] = u32::from_le_bytes([0, 1, 2, 3].map(mix));
                if share == 0.0 {
                    samples.normals[index] = base.normals[index];
                }
            }
        }
        samples
    }

    /// By the product rule: the two grounds' slopes, mixed, and the climb from one to the other.
    fn blend_slopes(&mut self, base: &Samples, shares: &[f32]) {
        let (relief, size, reach) = (self.relief, self.patch.size(), spacing(self.patch) / 2.0);
        let share_at = |at: DVec2| {
            relief.place.weight(at) * if relief.elevation.survey.has_voids { self.chart.bilinear(at).1 } else { 1.0 }
        };
        for (index, &share) in
            shares[..size * size].iter().enumerate().filter(|(_, share)| 0.0 < **share && **share < 1.0)
        {
            let under = between_vertices(self.patch, &base.heights, index % size, index / size);
            let (at, gap) = (self.footprint.coordinates(index), relief.possible(self.heights[index].into()) - under);
            let slopes = self.footprint.slopes_of(index, base.normals[index]);
            for (axis, aside) in [DVec2::X * reach / at.y.cos().max(reach), DVec2::Y * reach].into_iter().enumerate() {
                let climb = gap * (share_at(at + aside) - share_at(at - aside)) / (2.0 * reach);
                let (own, under) = (&mut self.gradients[axis][index], slopes[axis] * (relief.radius + under) as f32);
                *own = under + (*own - under) * share + climb as f32;
            }
            self.heights[index] = (under + gap * f64::from(share)) as f32;
        }
    }

    #[inline(always)]
    fn shade<S: Simd>(&self, simd: S, color_map: Option<&ColorMap>, heights: Vec<f64>) -> Samples {
        let Sheet { relief, footprint, gradients, .. } = self;
        let (zero, count) = (Single::zero(simd), self.patch.size().pow(2) + WIDEST);
        let paint = color_map.is_none().then_some(relief.paint);
        let mut samples = Samples { heights, colors: vec![0; count], normals: vec![0; count], paint };
        let mut picture = None;
        if let Some(color_map) = color_map {
            picture = Some(color_map.filter(simd, footprint, &relief.place, spacing(self.patch)));
        }
        let (paint, lowest) = (relief.paint.spread(zero), zero + relief.possible(f64::MIN));
        for at in (0..footprint.len()).step_by(Single::<S>::LEN) {
            let (mut up, mut gradient, mut color) = ([zero; 3], [zero; 3], [zero; 4]);
            for axis in 0..3 {
                up[axis] = Single::read(simd, &footprint.up[axis][at..]);
            }
            let east =
                [Single::read(simd, &footprint.east[0][at..]), zero, Single::read(simd, &footprint.east[1][at..])];
            let (north, height) = (cross(up, east), Single::read(simd, &self.heights[at..]).max(lowest));
            let rises = [Single::read(simd, &gradients[0][at..]), Single::read(simd, &gradients[1][at..])];
            for axis in 0..3 {
                gradient[axis] = east[axis].mul_add(rises[0], north[axis] * rises[1]);
            }
            let normal = encode_normal(normal_of(gradient, up, height + relief.radius), up);
            Single::write_texels(normal, &mut samples.normals[at..]);
            if let Some(picture) = &picture {
                for channel in 0..4 {
                    color[channel] = Single::read(simd, &picture[channel][at..]);
                }
            } else {
                let spot = Spot { height, flatness: normal[3], north: up[1] };
                color = paint.color(spot, Climate { moisture: zero, grain: zero });
            }
            Single::write_texels(color, &mut samples.colors[at..]);
        }
        samples
    }
}

/// Radians between a tile's samples, about.
fn spacing(patch: &Patch) -> f64 {
    patch.angle() / patch.res() as f64
}

#[inline(always)]
fn is_all(plane: &[f32], value: f32) -> bool {
    plane.iter().fold(true, |all, &own| all & (own == value))
}

/// Makes pixels of height, gradient to the east and the north, and cover. One with no data is all zero.
struct Rows<'a> {
    relief: &'a Relief,
    chart: &'a Chart<'a>,
    values: [Vec<f32>; 5],
}

impl Rows<'_> {
    fn fill(&mut self, x: i64, y: i64, pixels: &mut [Pixel]) {
        let Rows { relief, chart, values } = self;
        // Toward a pole columns crowd together. Reaching over more of them keeps the slopes from streaking.
        let column = chart.parallel(y) / chart.scale.x;
        let reach = (-1.0 / (chart.scale.y * column) + 0.5).clamp(1.0, 0.8 * chart.scale.x + 1.0) as i64;
        // The row past a pole only steers the height; its slopes are those of the last true row.
        let [least, greatest] = chart.limits().map(|limit| limit.y as i64);
        let inner = if chart.pole_gaps[0].is_some() { y.max(least + 1) } else { y };
        let inner = if chart.pole_gaps[1].is_some() { inner.min(greatest - 1) } else { inner };
        let places = [(x, y), (x - reach, inner), (x + reach, inner), (x, inner + 1), (x, inner - 1)];
        for (row, (x, y)) in values.iter_mut().zip(places) {
            row.resize(pixels.len(), 0.0);
            chart.read(x, y, row);
        }
        let pivot = relief.elevation.survey.lowest;
        let (scale, offset) = (relief.scale as f32, (f64::from(pivot) * relief.scale + relief.offset) as f32);
        let per_east = (relief.scale / (2.0 * reach as f64 * column)) as f32;
        let per_north = (relief.scale * chart.scale.y / -2.0) as f32;
        let [own, west, east, south, north] = values.each_ref().map(|row| &row[..pixels.len()]);
        for index in 0..pixels.len() {
            let own = own[index];
            let known = |value: f32| if value.is_nan() { own } else { value };
            let keep = |value: f32| if own.is_nan() { 0.0 } else { value };
            pixels[index] = [
                keep((own - pivot) * scale + offset),
                keep((known(east[index]) - known(west[index])) * per_east),
                keep((known(north[index]) - known(south[index])) * per_north),
                keep(1.0),
            ];
        }
    }
}
