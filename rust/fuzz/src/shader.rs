//! A user's GLSL, and its uniforms.

use celestial_core::planet::source::sampled::glsl::{File, Program, Scalar};

/// The input is text. Form feeds part it into files, which include each other by their numbers, from "0".
pub fn shader(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let include = |_: &str, name: &str| {
        let number = name.parse().ok()?;
        Some(File { path: format!("{number}"), code: text.split('\u{c}').nth(number)?.into() })
    };
    let Ok(program) = Program::new(&include("", "0").unwrap(), &include) else { return false };
    for uniform in &program.uniforms {
        let mut numbers = uniform.default.iter().chain(&uniform.range);
        assert!(numbers.all(|&number| (number as f32).is_finite()), "{uniform:?}");
        assert!(program.source.contains(&format!("{} {};", uniform.kind, uniform.name)), "{uniform:?}");
        // The shader must get the value that the inspector shows.
        let [high, low, ..] = uniform.to_words(uniform.default);
        let whole = (high as u32) << 16 | low as u32;
        let received = if uniform.kind == "int" { f64::from(whole as i32) } else { f64::from(whole) };
        assert!(uniform.scalar != Scalar::Int || received == uniform.default[0].trunc(), "{uniform:?}");
    }
    // A compiler's log quotes the source.
    program.explain(&text);
    true
}
