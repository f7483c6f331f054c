//! Look-up tables of the light in the air, after Sébastien Hillaire, "A Scalable and Production Ready
//! Sky and Atmosphere Rendering Technique" (2020).
//!
//! Each is indexed by the sun's place over the horizon and by height, as `air.gdshaderinc` reads them.
//! None depends on a view, so they serve every camera and are made only when the air changes.

use fearless_simd::dispatch;
use glam::{DVec3, Vec3, Vec3A};

use super::Air;
use crate::simd;

pub const COLUMNS: usize = 64;
pub(super) const ROWS: usize = 16;

const SUN_STEPS: usize = 32;
const SKY_STEPS: usize = 10;
const GROUND_ALBEDO: f32 = 0.25;
/// The cosines of the three bearings from the sun at which the sky is sampled.
const BEARINGS: [f32; 3] = [0.866, 0.0, -0.866];
const ZENITH_ANGLES: usize = 12;

/// Light as a share of the sun's, in units where a white surface that faces the sun shows 1.
pub struct Table(pub Vec<Vec3>);

pub struct Tables {
    /// What is left of the sun. Below the horizon it is what is left at the horizon.
    pub sunlight: Table,
    /// The mean radiance of light that has been scattered at least once.
    pub scattered: Table,
    /// What the sky gives level ground.
    pub skylight: Table,
}

/// The cosine of the zenith angle of the horizon.
fn horizon(height: f64) -> f64 {
    -(height * (height + 2.0)).sqrt() / (height + 1.0)
}

fn height_of(air: &Air, row: usize) -> f64 {
    air.height * (row as f64 / (ROWS - 1) as f64).powi(2)
}

/// Columns crowd around the horizon.
fn cosine_of(height: f64, column: usize) -> f64 {
    let side = column as f64 / (COLUMNS - 1) as f64 - 0.5;
    (horizon(height) + 8.0 * side * side.abs()).clamp(-1.0, 1.0)
}

/// The inverse of [`cosine_of`], for a sun whose cosine is this much more than the horizon's.
#[inline(always)]
fn column_of(over_horizon: f32) -> f32 {
    (0.5 + (over_horizon.abs() / 8.0).sqrt().copysign(over_horizon)) * (COLUMNS - 1) as f32
}

/// A table at one height.
struct Row([Vec3A; COLUMNS]);

impl Row {
    #[inline(always)]
    fn at(&self, column: f32) -> Vec3A {
        let left = (column as u32 as usize).min(COLUMNS - 2);
        self.0[left].lerp(self.0[left + 1], column - left as f32)
    }
}

impl Table {
    /// For a sun whose zenith angle has this cosine.
    pub fn at(&self, air: &Air, height: f64, cosine: f64) -> Vec3 {
        self.row(air, height).at(column_of((cosine - horizon(height)) as f32)).into()
    }

    #[inline(always)]
    fn row(&self, air: &Air, height: f64) -> Row {
        let row = row_of(air, height);
        let top = (row as usize).min(ROWS - 2);
        let pair = &self.0[top * COLUMNS..][..2 * COLUMNS];
        Row(std::array::from_fn(|column| {
            Vec3A::from(pair[column]).lerp(pair[COLUMNS + column].into(), row - top as f32)
        }))
    }
}

fn row_of(air: &Air, height: f64) -> f32 {
    ((height / air.height).clamp(0.0, 1.0).sqrt() * (ROWS - 1) as f64) as f32
}

/// A piece of a ray: how far along its middle is, its height, and its length.
struct Step {
    along: f64,
    height: f64,
    length: f64,
    is_ground: bool,
}

/// A ray from a height to the ground or out of the air, in steps that are shortest where it is lowest.
fn steps(air: &Air, height: f64, cosine: f64, count: usize) -> impl Iterator<Item = Step> {
    let middle = -(1.0 + height) * cosine;
    let half_chord = |top: f64| (middle * middle + (top - height) * (2.0 + top + height)).max(0.0).sqrt();
    let end =
        if cosine < horizon(height) { middle - half_chord(0.0) } else { middle + half_chord(air.height) }.max(0.0);
    let lowest = middle.clamp(0.0, end);
    let (first, last) = (-lowest.sqrt(), (end - lowest).sqrt());
    let border = move |index: usize| {
        let root = first + (last - first) * index as f64 / count as f64;
        lowest + root * root.abs()
    };
    (0..count).map(move |index| {
        let along = 0.5 * (border(index) + border(index + 1));
        let reach = ((1.0 + height).powi(2) + along * (along - 2.0 * middle)).sqrt();
        Step { along, height: (reach - 1.0).max(0.0), length: border(index + 1) - border(index), is_ground: false }
    })
}

fn sunlight(air: &Air, height: f64, cosine: f64) -> Vec3 {
    let (mut gas, mut dust, mut ozone) = (0.0, 0.0, 0.0);
    for step in steps(air, height, cosine.max(horizon(height)), SUN_STEPS) {
        let amounts = air.amounts(step.height);
        gas += amounts[0] * step.length;
        dust += amounts[1] * step.length;
        ozone += air.ozone_amount(step.height) * step.length;
    }
    // Most of the thinning with height is undone, so that a small planet's whole sky takes the colour.
    let columns = gas / air.gas_height * (0.85 * height / air.gas_height).exp();
    let stretch = columns.max(1.0).powf(air.reddening() - 1.0);
    (-(air.gas * gas + air.dust_extinction * dust + air.ozone * ozone) * stretch).exp().as_vec3()
}

/// The sine and cosine of the sun's zenith angle, in each column.
struct Suns {
    levels: [f32; COLUMNS],
    ups: [f32; COLUMNS],
}

impl Suns {
    /// Adds `weight` times the sunlight at a step of a ray, which leaves `height` with this zenith cosine.
    #[inline(always)]
    fn gather(
        &self,
        sunlight: &Row,
        [height, cosine]: [f64; 2],
        step: &Step,
        weight: Vec3,
        light: &mut [Vec3A; COLUMNS],
    ) {
        let [rise, run] = [1.0 + height + step.along * cosine, step.along * sine_of(cosine)]
            .map(|part| (part / (1.0 + step.height)) as f32);
        let (dip, weight) = (horizon(step.height) as f32, Vec3A::from(weight) / BEARINGS.len() as f32);
        let (mut places, mut shares) = ([0.0; COLUMNS], [0.0; COLUMNS]);
        for bearing in BEARINGS {
            for column in 0..COLUMNS {
                let sun = (rise * self.ups[column] + run * self.levels[column] * bearing).clamp(-1.0, 1.0);
                let share = if step.is_ground { sun } else { 1.0 };
                (places[column], shares[column]) = (column_of(sun - dip), if sun > dip { share } else { 0.0 });
            }
            for column in (0..COLUMNS).filter(|&column| shares[column] != 0.0) {
                light[column] += sunlight.at(places[column]) * weight * shares[column];
            }
        }
    }
}

/// Both diffuse tables at one height. A ray's air is the same for every sun, so it is walked once.
fn diffuse_row(air: &Air, sunlight: &Table, height: f64) -> ([Vec3; COLUMNS], [Vec3; COLUMNS]) {
    let ups: [f64; COLUMNS] = std::array::from_fn(|column| cosine_of(height, column));
    let suns = Suns { levels: ups.map(|up| sine_of(up) as f32), ups: ups.map(|up| up as f32) };
    let (mut around, mut overhead) = ([Vec3::ZERO; COLUMNS], [Vec3::ZERO; COLUMNS]);
    let (mut returned, mut returned_overhead) = (Vec3::ZERO, Vec3::ZERO);
    for index in 0..ZENITH_ANGLES {
        let cosine = 2.0 * (index as f64 + 0.5) / ZENITH_ANGLES as f64 - 1.0;
        // Each ray's share of the whole sphere, and of the light on level ground.
        let (share, downward) = (1.0 / ZENITH_ANGLES as f32, 4.0 * cosine.max(0.0) as f32);
        let mut light = [Vec3A::ZERO; COLUMNS];
        let mut gather = |step: &Step, weight: Vec3| dispatch!(simd::level(), _ => suns.gather(&sunlight.row(air, step.height), [height, cosine], step, weight, &mut light));
        let (mut through, mut end) = (DVec3::ONE, 0.0);
        for step in steps(air, height, cosine, SKY_STEPS) {
            let [gas, dust] = air.amounts(step.height).map(|amount| amount * step.length);
            let depth = air.gas * gas + air.dust_extinction * dust + 1e-12;
            let left = (-depth).exp();
            let scattering = (through * (air.gas * gas + air.dust * dust) * (1.0 - left) / depth).as_vec3() * share;
            // The phase function is taken to be even: 1 / 4π, of a sun whose irradiance is π.
            gather(&step, scattering / 4.0);
            returned += scattering;
            returned_overhead += scattering * downward;
            (through, end) = (through * left, end + step.length);
        }
        if cosine < horizon(height) {
            gather(
                &Step { along: end, height: 0.0, length: 0.0, is_ground: true },
                through.as_vec3() * GROUND_ALBEDO * share,
            );
        }
        for (column, light) in light.into_iter().map(Vec3::from).enumerate() {
            around[column] += light;
            overhead[column] += light * downward;
        }
    }
    // Every further order is the one before times what the air returns: a geometric series.
    let scattered = around.map(|light| light / (1.0 - returned.min(Vec3::splat(0.9))));
    (scattered, std::array::from_fn(|column| overhead[column] + scattered[column] * returned_overhead))
}

fn sine_of(cosine: f64) -> f64 {
    (1.0 - cosine * cosine).max(0.0).sqrt()
}

impl Tables {
    pub fn new(air: &Air) -> Tables {
        let heights = || (0..ROWS).map(|row| height_of(air, row));
        // Every column below the horizon is the horizon's.
        let row = |height| {
            let lit = (COLUMNS / 2..COLUMNS).map(move |column| sunlight(air, height, cosine_of(height, column)));
            std::iter::repeat_n(sunlight(air, height, -1.0), COLUMNS / 2).chain(lit)
        };
        let sunlight = Table(heights().flat_map(row).collect());
        let (scattered, skylight): (Vec<_>, Vec<_>) =
            heights().map(|height| diffuse_row(air, &sunlight, height)).unzip();
        Tables { sunlight, scattered: Table(scattered.concat()), skylight: Table(skylight.concat()) }
    }

    /// The three, one below the other, as rows of red, green and blue.
    pub fn stacked(&self) -> Vec<Vec3> {
        [&self.sunlight, &self.scattered, &self.skylight].map(|table| table.0.as_slice()).concat()
    }
}
