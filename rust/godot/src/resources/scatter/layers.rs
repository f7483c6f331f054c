//! The type of a planet's `scatter_layers`.

use godot::meta::ToArg;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::SimpleVar;

use super::CelestialScatterLayer;

pub type Entry = Option<Gd<CelestialScatterLayer>>;

/// An `Array[CelestialScatterLayer]` that a plain `[a, b]` may be assigned to, as the engine's own arrays allow.
#[derive(Clone, Debug)]
pub struct Layers(AnyArray);

impl Layers {
    /// A typed copy. The error is the first entry that is neither a layer nor null.
    pub fn checked(&self) -> Result<Layers, Variant> {
        let entries = self.0.iter_shared().map(|entry| entry.try_to::<Entry>().map_err(|_| entry));
        Ok(Layers(entries.collect::<Result<Array<Entry>, _>>()?.upcast_any_array()))
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.0.iter_shared().map(|entry| entry.try_to().ok())
    }
}

impl Default for Layers {
    fn default() -> Self {
        Layers(Array::<Entry>::new().upcast_any_array())
    }
}

impl GodotConvert for Layers {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        Array::<Entry>::godot_shape()
    }
}

impl ToGodot for Layers {
    type Pass = ByValue;

    fn to_godot(&self) -> ToArg<'_, AnyArray, ByValue> {
        self.0.clone()
    }
}

impl FromGodot for Layers {
    fn try_from_godot(array: AnyArray) -> Result<Self, ConvertError> {
        Ok(Layers(array))
    }
}

impl SimpleVar for Layers {}
impl Export for Layers {}
