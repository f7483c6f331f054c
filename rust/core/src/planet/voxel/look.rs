//! The colour of dug ground: soil under the surface, then bands of rock.

use glam::Vec3;

use super::piece::Vertex;
use super::site::Layers;
use crate::sdf::Matter;

const TOPSOIL: Vec3 = Vec3::new(84.0, 62.0, 44.0);
const SUBSOIL: Vec3 = Vec3::new(142.0, 106.0, 72.0);
const ROCK: Vec3 = Vec3::new(126.0, 118.0, 110.0);

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Level bands at every scale that the lattice can show, from -1 to 1 or so.
fn strata(radius: f64, layers: Layers) -> f32 {
    let first = (2.0 * layers.thickness()).log2().ceil() as i32;
    let band = |power: i32| {
        let place = radius * 0.5f64.powi(power);
        let level = |whole: i64| {
            ((whole as u64 ^ (power as u64) << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_pow(3) >> 48) as f32
        };
        let [below, above] = [0, 1].map(|step| level(place as i64 + step) / 32768.0 - 1.0);
        below + (above - below) * ramp(0.0, 1.0, place.fract() as f32)
    };
    (first..first + 3).map(band).sum::<f32>() / 2.0
}

/// `given` is the colour of the brush that put the ground there, if it had one.
pub(super) fn tint_of(vertex: &Vertex, up: Vec3, given: Option<[u8; 3]>, natural: Matter, layers: Layers) -> [u8; 4] {
    if let Some([red, green, blue]) = given {
        return [red, green, blue, 255];
    }
    let depth = -vertex.height;
    let mut color = TOPSOIL.lerp(SUBSOIL, ramp(0.1, 0.9, depth.abs())).lerp(ROCK, ramp(1.5, 4.0, depth));
    let mut cover = 0.0;
    if !vertex.is_on_sheet {
        if natural.color != Matter::default().color && depth > 0.0 {
            color = color.lerp(Vec3::from([0, 1, 2].map(|part| natural.color[part].into())), ramp(0.2, 0.8, depth));
        }
        // On a floor, the bands of two levels would show as a step.
        let steepness = ramp(0.95, 0.6, vertex.normal.dot(up).abs());
        if steepness > 0.0 {
            color *= 1.0 + 0.2 * steepness * strata(vertex.position.length(), layers);
        }
        // What is heaped up keeps the ground's colour on top.
        cover = ramp(0.02, 0.15, depth).max(ramp(0.8, 0.55, vertex.normal.dot(up)) * ramp(0.0, 0.2, -depth));
    }
    color.extend(255.0 * cover).to_array().map(|level| level as u8)
}
