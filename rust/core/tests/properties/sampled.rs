use celestial_core::Error;
use celestial_core::planet::geometry::{Cap, Key, Lattice, Patch};
use celestial_core::planet::source::sampled::glsl::{File, Program};
use celestial_core::planet::source::sampled::{Net, Readings, Sampled, Sampler};
use celestial_core::planet::source::{Surface, Workplace};
use fastrand::Rng;
use glam::Vec3;

use crate::random::{self, EARTH};

struct Waves;

fn wave(direction: glam::DVec3) -> f64 {
    300.0 * (direction.x * 900.0).sin() * (direction.y * 700.0).cos()
}

impl Sampler for Waves {
    fn read(&self, directions: &[Vec3], _: bool) -> Result<Readings, Error> {
        Ok(Readings { heights: directions.iter().map(|at| wave(at.as_dvec3()) as f32).collect(), ..Default::default() })
    }

    fn workplace(&self) -> Workplace {
        Workplace::ScriptOnWorkers
    }
}

#[test]
fn a_sampled_chunk_agrees_with_queries_and_with_the_function_at_any_size() {
    let mut rng = Rng::with_seed(40);
    for (radius, tile_res) in [(1000.0, 32), (150_000.0, 64), (EARTH, 32), (1e8, 4)] {
        let lattice = Lattice::new(radius, 16, tile_res, 0.5, 28);
        let surface = Sampled { sampler: Waves, lattice };
        for _ in 0..30 {
            let patch = Patch { lattice, key: Key::toward(random::direction(&mut rng), lattice.finest) };
            let vertices: Vec<_> = patch.grid(16).view().iter().collect();
            let asked = surface.heights_of(&vertices.iter().copied().collect()).unwrap();
            for ((baked, asked), vertex) in surface.sample(&patch).unwrap().heights.iter().zip(asked).zip(vertices) {
                assert!((baked - asked).abs() < 0.01, "{baked} and {asked} at radius {radius}");
                assert!((baked - wave(vertex)).abs() < 0.03, "{baked} and {} at radius {radius}", wave(vertex));
            }
        }
    }
}

#[test]
fn a_script_is_never_sampled_finer_than_its_directions_resolve() {
    let (mut rng, lattice) = (Rng::with_seed(41), Lattice::new(EARTH, 16, 32, 0.5, 28));
    for depth in 0..=lattice.finest {
        let net = Net::over(&Patch { lattice, key: Key::toward(random::direction(&mut rng), depth) });
        assert_eq!(net.directions.len(), net.size * net.size);
        let middle = net.size * (net.size / 2) + net.size / 2;
        assert!(net.directions[middle].distance(net.directions[middle - 1]) >= 0.5f32.powi(20));
    }
}

#[test]
fn a_chunks_cap_holds_its_samples_and_their_rim() {
    let mut rng = Rng::with_seed(42);
    for _ in 0..300 {
        let lattice = Lattice::new(1000.0, 2 << rng.u8(..4), 4 << rng.u8(..3), 0.5, 28);
        let key = Key::toward(random::direction(&mut rng), rng.u32(..12));
        let cap = Cap::around(key, &lattice);
        assert!(
            Patch { lattice, key }.with_rim().view().iter().all(|axis| cap.touches(&Cap { axis, angle: 0.0 })),
            "{key:?}"
        );
    }
}

fn program(code: &str) -> Result<Program, String> {
    let include = |_: &str, name: &str| (name == "self").then(|| File { path: "main".into(), code: code.into() });
    Program::new(&File { path: "main".into(), code: code.into() }, &include)
}

const SOURCE: &str = "\u{feff}// uniform float no;\r\n#include \"self\"\r\n/* uniform\r\nint é; */ uniform highp float a\r\n: \
    hint_range(0, 2.5) = -1.5e1f;\r\nuniform vec3 b : source_color = vec3 (0.5);\nfloat terrain_height(vec3 dir) { return a; }";

#[test]
fn uniforms_are_found_in_source_as_editors_save_it() {
    let found = program(SOURCE).unwrap().uniforms;
    let summary: Vec<_> = found.iter().map(|uniform| (&*uniform.name, uniform.default, uniform.is_color)).collect();
    assert_eq!(summary, [("a", [-15.0, 0.0, 0.0, 0.0], false), ("b", [0.5, 0.5, 0.5, 0.0], true)]);
    assert_eq!(found[0].range, [0.0, 2.5]);
    let error = program(&SOURCE.replace("vec3 b", "sampler2D b")).err().unwrap();
    assert!(error.starts_with("main, line 6:") && error.contains("sampler2D"), "{error}");
}

#[test]
fn a_default_that_its_type_cannot_hold_is_refused() {
    let accepts = |uniform| program(&format!("uniform {uniform};\nfloat terrain_height(vec3 dir);")).is_ok();
    assert!(["int a = -2147483648", "uint a = 4294967295u", "float a = 3e38"].into_iter().all(accepts));
    assert!(!["int a = 2147483648", "uint a = -1", "uint a = 8e9", "vec2 a = vec2(0, 4e38)"].into_iter().any(accepts));
}

#[test]
fn mangled_source_is_parsed_or_refused_without_a_panic() {
    let (mut rng, source) = (Rng::with_seed(43), SOURCE.chars().collect::<Vec<_>>());
    let mut parsed = 0;
    for _ in 0..2000 {
        let mut text = source.clone();
        for _ in 0..rng.usize(1..5) {
            let at = rng.usize(..text.len());
            text.splice(at..(at + rng.usize(..4)).min(text.len()), rng.choice(&source).copied());
        }
        parsed += usize::from(program(&text.iter().collect::<String>()).is_ok());
    }
    assert!((100..1900).contains(&parsed), "{parsed}");
}
