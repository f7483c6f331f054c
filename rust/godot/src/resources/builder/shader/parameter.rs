//! A user's uniform as a property.

use celestial_core::planet::source::sampled::glsl::{Scalar, Uniform};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};

pub fn describe(uniform: &Uniform, name: &str) -> PropertyInfo {
    let (hint, hint_string) = if uniform.is_color && uniform.components == 3 {
        (PropertyHint::COLOR_NO_ALPHA, String::new())
    } else if uniform.components == 1 && !uniform.range.is_empty() {
        let step = (uniform.range.len() == 2 && uniform.scalar == Scalar::Float).then_some(0.001);
        (PropertyHint::RANGE, uniform.range.iter().chain(&step).map(f64::to_string).collect::<Vec<_>>().join(","))
    } else {
        (PropertyHint::NONE, String::new())
    };
    PropertyInfo {
        variant_type: to_variant(uniform, uniform.default).get_type(),
        class_name: StringName::default(),
        property_name: name.into(),
        hint_info: PropertyHintInfo { hint, hint_string: GString::from(&hint_string) },
        usage: PropertyUsageFlags::DEFAULT,
    }
}

pub fn to_variant(uniform: &Uniform, numbers: [f64; 4]) -> Variant {
    let [x, y, z, w] = numbers.map(|number| number as f32);
    match (uniform.scalar, uniform.components) {
        (Scalar::Bool, _) => (x != 0.0).to_variant(),
        (Scalar::Int, _) => (numbers[0] as i64).to_variant(),
        (_, 1) => numbers[0].to_variant(),
        (_, count) if uniform.is_color => Color::from_rgba(x, y, z, if count == 4 { w } else { 1.0 }).to_variant(),
        (_, 2) => Vector2::new(x, y).to_variant(),
        (_, 3) => Vector3::new(x, y, z).to_variant(),
        _ => Vector4::new(x, y, z, w).to_variant(),
    }
}

/// `None` if the value is of another kind, or not finite.
pub fn to_numbers(uniform: &Uniform, value: &Variant) -> Option<[f64; 4]> {
    let numbers = match (uniform.components, value.get_type()) {
        (1, VariantType::BOOL | VariantType::INT | VariantType::FLOAT) => [value.try_to_relaxed().ok()?, 0.0, 0.0, 0.0],
        (2, _) => value.try_to_relaxed().map(|Vector2 { x, y }| [x, y, 0.0, 0.0]).ok()?.map(f64::from),
        (3 | 4, VariantType::COLOR) => value.try_to().map(|Color { r, g, b, a }| [r, g, b, a]).ok()?.map(f64::from),
        (3, _) => value.try_to_relaxed().map(|Vector3 { x, y, z }| [x, y, z, 0.0]).ok()?.map(f64::from),
        (4, _) => value.try_to_relaxed().map(|Vector4 { x, y, z, w }| [x, y, z, w]).ok()?.map(f64::from),
        _ => return None,
    };
    numbers.iter().all(|&number| (number as f32).is_finite()).then_some(numbers)
}
