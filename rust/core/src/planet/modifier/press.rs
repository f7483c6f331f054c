//! Presses stamps into one chunk's heights, normals and colours.

use fearless_simd::{Simd, dispatch};
use glam::{DVec3, Vec3, Vec4};

use super::set::{Rank, Stamps};
use super::stamp::Effect;
use crate::planet::geometry::{Directions, Patch, between_vertices};
use crate::planet::tile::{Climate, Paint, Samples, Spot};
use crate::simd::{self, Single, Vector, WIDEST};

/// What stamps do to a chunk, at each of [`Patch::with_rim`].
pub struct Imprint {
    patch: Patch,
    directions: Directions,
    effects: Vec<Effect>,
}

/// The texels that change, with what a palette asks about each.
#[derive(Default)]
struct Changed {
    /// Where each is in the samples, and in the imprint.
    places: Vec<(usize, usize)>,
    /// Height, flatness, north and moisture.
    spots: [Vec<f32>; 4],
}

fn unpack(texel: u32) -> Vec4 {
    Vec4::from_array(texel.to_le_bytes().map(f32::from))
}

fn pack(channels: Vec4) -> u32 {
    u32::from_le_bytes((channels + 0.5).as_u8vec4().to_array())
}

impl Stamps {
    /// `None` if they leave the chunk as it is.
    pub fn imprint(&self, patch: &Patch) -> Option<Imprint> {
        if !self.touches_chunk(patch) {
            return None;
        }
        let (directions, mut effects) = (patch.with_rim(), Vec::new());
        self.visit(directions.view(), patch.angle() / patch.res() as f64 / 2.0, Rank::MAX, |index, effect| {
            effects.resize(directions.view().len(), Effect::NONE);
            effects[index] = effect;
        });
        (!effects.is_empty()).then_some(Imprint { patch: *patch, directions, effects })
    }
}

impl Imprint {
    pub fn press(&self, samples: &mut Samples) {
        let (Patch { lattice, .. }, size) = (self.patch, self.patch.size());
        let (stride, step, mut changed) = (size + 2, self.patch.res() / lattice.chunk_res, Changed::default());
        for (y, x) in (0..size).flat_map(|y| (0..size).map(move |x| (y, x))) {
            let (at, texel) = ((y + 1) * stride + x + 1, y * size + x);
            if [at, at - 1, at + 1, at - stride, at + stride].iter().all(|&at| self.effects[at] == Effect::NONE) {
                continue;
            }
            let (up, bare) = (self.directions.view().get(at), between_vertices(&self.patch, &samples.heights, x, y));
            let height = self.effects[at].on(bare, lattice.radius);
            let tilt = (self.gradient(at, bare, samples.normals[texel]) / -(lattice.radius + height)).as_vec3();
            let flatness = (1.0 + tilt.length_squared()).sqrt().recip();
            samples.normals[texel] = pack((tilt * flatness * 127.0 + 128.0).extend(255.0 * flatness));
            changed.places.push((texel, at));
            let spot = [height as f32, flatness, up.y as f32, unpack(samples.colors[texel]).w / 255.0];
            changed.spots.iter_mut().zip(spot).for_each(|(values, value)| values.push(value));
        }
        let repainted = samples.paint.map(|paint| dispatch!(simd::level(), simd => changed.repaint(simd, &paint)));
        for (index, &(texel, at)) in changed.places.iter().enumerate() {
            let (Effect { cover, tint, .. }, old) = (self.effects[at], unpack(samples.colors[texel]));
            let color = repainted.as_ref().map_or(old, |colors| old.lerp(unpack(colors[index]), cover));
            samples.colors[texel] = pack((color * (1.0 - tint.w) + tint * 255.0).with_w(old.w));
        }
        for (y, row) in samples.heights.chunks_mut(lattice.chunk_res + 1).enumerate() {
            let effects = self.effects[(y * step + 1) * stride + 1..].iter().step_by(step);
            row.iter_mut().zip(effects).for_each(|(height, effect)| *height = effect.on(*height, lattice.radius));
        }
    }

    /// Of the stamped height, per radian. By the product rule it is the share that is kept of the
    /// builder's own slope, with all its fine detail, and the slope that the stamps give to level ground.
    #[inline]
    fn gradient(&self, at: usize, bare: f64, normal: u32) -> DVec3 {
        let (points, radius, stride) = (self.directions.view(), self.patch.lattice.radius, self.patch.size() + 2);
        let rise = |step: usize| self.effects[at + step].on(bare, radius) - self.effects[at - step].on(bare, radius);
        let [right, ahead] = [1, stride].map(|step| points.get(at + step) - points.get(at - step));
        let (per_right, per_ahead) = (ahead.cross(points.get(at)), points.get(at).cross(right));
        let normal = unpack(normal);
        let tilt: Vec3 = (normal.truncate() - 128.0) * (255.0 / 127.0 / normal.w.max(1.0));
        (per_right * rise(1) + per_ahead * rise(stride)) / right.dot(per_right)
            - tilt.as_dvec3() * ((radius + bare) * self.effects[at].kept)
    }
}

impl Changed {
    /// The colours of the new heights and slopes, so that a levelled cliff is no longer bare rock.
    #[inline(always)]
    fn repaint<S: Simd>(&mut self, simd: S, paint: &Paint) -> Vec<u32> {
        let (zero, count) = (Single::zero(simd), self.places.len());
        let (paint, mut colors) = (paint.spread(zero), vec![0; count + WIDEST]);
        self.spots.iter_mut().for_each(|values| values.resize(count + WIDEST, 0.0));
        for at in (0..count).step_by(Single::<S>::LEN) {
            let mut read = [zero; 4];
            for part in 0..4 {
                read[part] = Single::read(simd, &self.spots[part][at..]);
            }
            let spot = Spot { height: read[0], flatness: read[1], north: read[2] };
            // The old texel's moisture, less what the latitude gives, is the climate that it was painted in.
            let moisture = read[3] - paint.color(spot, Climate { moisture: zero, grain: zero })[3];
            Single::write_texels(paint.color(spot, Climate { moisture, grain: zero }), &mut colors[at..]);
        }
        colors
    }
}
