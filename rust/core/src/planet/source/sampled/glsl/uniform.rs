//! A `uniform` declaration, as Godot's shading language writes it.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::pattern;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Float,
    Int,
    Bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    pub name: String,
    /// The GLSL type.
    pub kind: String,
    pub scalar: Scalar,
    pub components: usize,
    pub is_color: bool,
    /// The arguments of `hint_range`, if it has one.
    pub range: Vec<f64>,
    pub default: [f64; 4],
}

fn numbers(list: &str) -> Option<Vec<f64>> {
    let number = |text: &str| match text.split_whitespace().collect::<String>().as_str() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        text => {
            text.trim_end_matches(['f', 'F', 'u', 'U']).parse().ok().filter(|&value: &f64| (value as f32).is_finite())
        }
    };
    list.split(',').map(number).collect()
}

impl Uniform {
    /// `declaration` is what stands between `uniform` and the semicolon.
    pub fn parse(declaration: &str) -> Result<Uniform, String> {
        let form = pattern!(r"(?s)^\s*(?:(?:low|medium|high)p\s+)?(\w+)\s+([A-Za-z_]\w*)\s*(?::([^=]*))?(?:=(.*))?$");
        let found = form.captures(declaration).ok_or("a uniform is written `uniform float name = 1.0;`")?;
        let (kind, name, hints) = (&found[1], &found[2], found.get(3).map_or("", |hints| hints.as_str()));
        let (scalar, components) = match kind {
            "float" => (Scalar::Float, 1),
            "vec2" => (Scalar::Float, 2),
            "vec3" => (Scalar::Float, 3),
            "vec4" => (Scalar::Float, 4),
            "int" | "uint" => (Scalar::Int, 1),
            "bool" => (Scalar::Bool, 1),
            _ => {
                return Err(format!(
                    "the uniform `{name}` must be a float, int, uint, bool or vec2 to vec4, not a {kind}"
                ));
            }
        };
        let mut default = [0.0; 4];
        if let Some(text) = found.get(4).map(|text| text.as_str().trim()) {
            let list = text.strip_prefix(kind).and_then(|rest| rest.trim_start().strip_prefix('(')?.strip_suffix(')'));
            let fits = |value: &f64| match kind {
                "int" => i32::try_from(*value as i64).is_ok(),
                "uint" => u32::try_from(*value as i64).is_ok(),
                _ => true,
            };
            match numbers(list.unwrap_or(text)).filter(|values| values.iter().all(fits)) {
                Some(values) if values.len() == 1 => default[..components].fill(values[0]),
                Some(values) if values.len() == components => default[..components].copy_from_slice(&values),
                _ => return Err(format!("the default of the uniform `{name}` must be a plain {kind}, not `{text}`")),
            }
        }
        let range = pattern!(r"hint_range\s*\(([^)]*)\)").captures(hints).and_then(|found| numbers(&found[1]));
        Ok(Uniform {
            name: name.into(),
            kind: kind.into(),
            scalar,
            components,
            is_color: components >= 3 && hints.contains("source_color"),
            range: range.filter(|range| (2..=3).contains(&range.len())).unwrap_or_default(),
            default,
        })
    }

    /// The four words that carry a value. An integer goes as two halves, each exact in a float.
    pub fn to_words(&self, value: [f64; 4]) -> [f32; 4] {
        let whole = value[0] as i64 as u32;
        match self.scalar {
            Scalar::Int => [(whole >> 16) as f32, (whole & 0xffff) as f32, 0.0, 0.0],
            _ => value.map(|component| component as f32),
        }
    }

    /// The GLSL that undoes [`Uniform::to_words`].
    pub(super) fn unpacked(&self, words: &str) -> String {
        match self.scalar {
            Scalar::Int => format!("{}(uint({words}.x) << 16u | uint({words}.y))", self.kind),
            _ => format!("{}({words}.{})", self.kind, &"xyzw"[..self.components]),
        }
    }
}
