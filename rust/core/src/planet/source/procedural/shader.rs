//! The land on the GPU: a shader printed from the CPU's formulas, and the recipe that it reads for each tile.
//!
//! A recipe is a run of words. The shader takes them in the order in which [`recipe_for`] writes them.

use glam::DVec3;

use super::combine::{Broad, Detail, Shape, weather};
use super::grid::{Centre, axes_of, offset_from};
use super::recipe::{Layer, Recipe};
use crate::noise::{Octave, noise_glsl};
use crate::planet::geometry::Patch;
use crate::planet::tile::{Climate, Paint, Palette, Spot, encode_normal, normal_of};
use crate::simd::{Real, Tape, dot, record};

const TEMPLATE: &str = include_str!("../../../../../../shaders/noise_tile.glsl");

/// The compute shader that turns recipes into texels.
pub fn tile_shader() -> String {
    let blocks = [("@place", place as fn(&Tape)), ("@begin", begin), ("@refine", refine), ("@finish", finish)];
    let template = TEMPLATE.replace("@noise", &noise_glsl());
    blocks.into_iter().fold(template, |source, (mark, block)| source.replace(mark, &record(block)))
}

fn next(tape: &Tape) -> Real<'_> {
    tape.read("next()")
}

fn write_shape(tape: &Tape, shape: Shape<Real, 3>) {
    tape.write_dual("height", shape.height);
    tape.write_dual("mountains", shape.mountains);
    tape.write_dual("roughness", shape.roughness);
}

fn read_climate(tape: &Tape) -> Climate<Real<'_>> {
    let [moisture, grain] = tape.read_vector("climate");
    Climate { moisture, grain }
}

fn place(tape: &Tape) {
    let [x, y] = tape.read_vector("planar");
    let on_face = offset_from(&Centre::default().map(|_| next(tape)), x, y);
    let offset = [(); 3].map(|_| dot(on_face, [(); 3].map(|_| next(tape))));
    tape.write_vector("offset", offset);
    tape.write_vector("up", offset.map(|offset| next(tape) + offset));
}

fn begin(tape: &Tape) {
    let warp = ["warp[0]", "warp[1]", "warp[2]"].map(|name| tape.read_dual(name));
    let [continents, belts] = ["continents", "belts"].map(|name| tape.read_dual(name).displaced(warp));
    write_shape(tape, Shape::begin(continents, belts, &Broad::default().map(|_| next(tape))));
}

fn refine(tape: &Tape) {
    let [height, mountains, roughness, noise] =
        ["height", "mountains", "roughness", "noise"].map(|name| tape.read_dual(name));
    let detail = Detail::default().map(|_| next(tape));
    write_shape(tape, Shape { height, mountains, roughness }.add_octave(noise, &detail));
    let Climate { moisture, grain } = weather(read_climate(tape), noise.value, &detail);
    tape.write_vector("climate", [moisture, grain]);
}

fn finish(tape: &Tape) {
    let (up, height) = (tape.read_vector("up"), tape.read_dual("height"));
    let normal = encode_normal(normal_of(height.gradient, up, next(tape) + height.value), up);
    let paint = Palette::default().for_relief(1.0).map(|_| next(tape));
    let spot = Spot { height: height.value, flatness: normal[3], north: up[1] };
    tape.write_vector("color", paint.color(spot, read_climate(tape)));
    tape.write_vector("normal", normal);
}

#[derive(Default)]
struct Words(Vec<u32>);

impl Words {
    fn real(&mut self, value: f64) {
        self.0.push((value as f32).to_bits());
    }

    fn vector(&mut self, vector: DVec3) {
        vector.to_array().into_iter().for_each(|value| self.real(value));
    }

    fn octave(&mut self, octave: &Octave) {
        self.real(octave.scale);
        for axis in 0..3 {
            self.real(octave.shift[axis]);
            self.0.push(octave.cell[axis]);
        }
    }

    fn layer(&mut self, layer: &Layer) {
        self.0.push(layer.len() as u32);
        for (octave, weight) in layer {
            self.octave(octave);
            self.real(*weight);
        }
    }
}

/// What the shader needs to bake one tile with the first `resolved` details.
pub(super) fn recipe_for(recipe: &Recipe, paint: &Paint, patch: &Patch, resolved: usize) -> Vec<u32> {
    let (mut words, middle) = (Words::default(), patch.planar(0.5));
    for line in patch.lines(patch.lattice.tile_res) {
        words.real(line.x - middle.x);
        words.real(line.y - middle.y);
    }
    Centre::of(patch).map(|value| words.real(value));
    axes_of(patch).into_iter().chain([patch.key.centre()]).for_each(|vector| words.vector(vector));
    let layers = [&recipe.moisture].into_iter().chain(&recipe.warp).chain([&recipe.continents, &recipe.belts]);
    layers.for_each(|layer| words.layer(layer));
    recipe.broad.map(|value| words.real(value));
    words.0.push(resolved as u32);
    for (octave, detail) in recipe.details_about(patch.key.centre(), 0..resolved) {
        words.octave(&octave);
        detail.map(|value| words.real(value));
    }
    words.real(patch.lattice.radius);
    paint.map(|value| words.real(value));
    words.0
}
