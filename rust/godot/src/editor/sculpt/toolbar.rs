//! The controls above the 3D view, and the brush that they describe.

use godot::classes::{
    Button, ButtonGroup, ClassDb, ColorPickerButton, Control, HBoxContainer, Label, OptionButton, SpinBox,
};
use godot::obj::NewAlloc;
use godot::prelude::*;

/// In the order of `CelestialBrush`'s modes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Add,
    Dig,
    Smooth,
    Flatten,
    Paint,
}

/// Of the ring, and of the tool that it belongs to.
pub const HIGHLIGHT: Color = Color::from_rgb(1.0, 0.85, 0.3);
const TOOLS: [Tool; 5] = [Tool::Add, Tool::Dig, Tool::Smooth, Tool::Flatten, Tool::Paint];
const KEYS: &str = "Drag on the ground. Ctrl swaps Add and Dig, Shift smooths, and Escape cancels the stroke.\n\
    Click again to put the brush away.";

pub struct Brush {
    pub resource: Gd<Object>,
    pub tool: Tool,
    pub radius: real,
    /// From its centre to its farthest point.
    pub reach: real,
}

pub struct Toolbar {
    pub root: Gd<HBoxContainer>,
    tools: [Gd<Button>; 5],
    shape: Gd<OptionButton>,
    radius: Gd<SpinBox>,
    strength: Gd<SpinBox>,
    material: Gd<SpinBox>,
    color: Gd<ColorPickerButton>,
}

fn add<T: Inherits<Control> + Inherits<Node> + NewAlloc>(
    root: &mut Gd<HBoxContainer>,
    name: &str,
    tooltip: &str,
) -> Gd<T> {
    let control = T::new_alloc();
    control.clone().upcast::<Node>().set_name(name);
    control.clone().upcast::<Control>().set_tooltip_text(tooltip);
    root.add_child(&control);
    control
}

impl Toolbar {
    pub fn new() -> Toolbar {
        let (mut root, mut group) = (HBoxContainer::new_alloc(), ButtonGroup::new_gd());
        root.set_name("CelestialSculptBar");
        root.hide();
        group.set_allow_unpress(true);
        let tools = TOOLS.map(|tool| {
            let mut button: Gd<Button> = add(&mut root, &format!("{tool:?}"), KEYS);
            button.set_text(&format!("{tool:?}"));
            button.set_toggle_mode(true);
            button.set_theme_type_variation("FlatButton");
            for state in ["font_pressed_color", "font_hover_pressed_color"] {
                button.add_theme_color_override(state, HIGHLIGHT);
            }
            button.set_button_group(&group);
            button
        });
        let mut shape: Gd<OptionButton> = add(&mut root, "Shape", "The brush's shape.");
        ["Sphere", "Box", "Capsule"].into_iter().for_each(|name| shape.add_item(name));
        let mut number = |name: &str, tooltip: &str, [least, most, step, value]: [f64; 4]| {
            add::<Label>(&mut root, &format!("{name}Label"), tooltip).set_text(name);
            let mut field: Gd<SpinBox> = add(&mut root, name, tooltip);
            field.set_step(step);
            field.set_min(least);
            field.set_max(most);
            field.set_value(value);
            field
        };
        let mut radius = number("Radius", "The brush's radius.", [0.1, 100_000.0, 0.1, 4.0]);
        radius.set_suffix("m");
        let strength = number("Strength", "How far one smoothing or flattening goes.", [0.05, 1.0, 0.05, 0.5]);
        let material = number("Material", "What added or painted ground is made of.", [0.0, 65_535.0, 1.0, 0.0]);
        let mut color: Gd<ColorPickerButton> = add(&mut root, "Color", "The colour that Paint gives.");
        color.set_custom_minimum_size(Vector2::new(32.0, 0.0));
        color.set_pick_color(Color::from_rgb(0.55, 0.4, 0.28));
        Toolbar { root, tools, shape, radius, strength, material, color }
    }

    /// `None` while no tool is chosen.
    pub fn brush(&self, inverts: bool, smooths: bool) -> Option<Brush> {
        let tool = match TOOLS[self.tools.iter().position(|button| button.is_pressed())?] {
            _ if smooths => Tool::Smooth,
            Tool::Add if inverts => Tool::Dig,
            Tool::Dig if inverts => Tool::Add,
            tool => tool,
        };
        let (radius, shape) = (self.radius.get_value() as real, self.shape.get_selected());
        let color = if tool == Tool::Paint { self.color.get_pick_color() } else { Color::TRANSPARENT_WHITE };
        let mut resource: Gd<Object> = ClassDb::singleton().instantiate("CelestialBrush").to();
        let values: VarDictionary = vdict! {
            "mode" => tool as i64,
            "shape" => shape,
            "radius" => radius,
            "height" => 4.0 * radius,
            "size" => Vector3::splat(2.0 * radius),
            "strength" => self.strength.get_value(),
            "material" => self.material.get_value() as i64,
            "color" => color,
        };
        values.iter_shared().for_each(|(name, value)| resource.set(&name.to_string(), &value));
        Some(Brush { resource, tool, radius, reach: radius * [1.0, 3f32.sqrt(), 2.0][shape as usize] })
    }
}
