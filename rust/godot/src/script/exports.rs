//! Notices changes to a script's plain exports, which send no signal, and to the resources that they hold.

use godot::meta::PackedElement;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

/// An export as it last was. Objects are held by id, so that a watch keeps nothing alive.
struct Seen {
    owner: InstanceId,
    name: StringName,
    hash: u32,
    /// A hash alone confuses some short strings.
    text: Option<Variant>,
    /// A packed array is copied on write, so while this shares its data it has not changed, however long it is.
    packed: Option<(Variant, usize)>,
}

fn share_packed(value: &Variant) -> Option<(Variant, usize)> {
    fn share<T: PackedElement>(value: &Variant) -> (Variant, usize) {
        let array = value.to::<PackedArray<T>>();
        (array.to_variant(), array.as_slice().as_ptr() as usize)
    }
    Some(match value.get_type() {
        VariantType::PACKED_BYTE_ARRAY => share::<u8>(value),
        VariantType::PACKED_INT32_ARRAY => share::<i32>(value),
        VariantType::PACKED_INT64_ARRAY => share::<i64>(value),
        VariantType::PACKED_FLOAT32_ARRAY => share::<f32>(value),
        VariantType::PACKED_FLOAT64_ARRAY => share::<f64>(value),
        VariantType::PACKED_VECTOR2_ARRAY => share::<Vector2>(value),
        VariantType::PACKED_VECTOR3_ARRAY => share::<Vector3>(value),
        VariantType::PACKED_COLOR_ARRAY => share::<Color>(value),
        _ => return None,
    })
}

impl Seen {
    fn new(owner: InstanceId, name: StringName, value: &Variant) -> Seen {
        let is_text =
            matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME | VariantType::NODE_PATH);
        Seen { owner, name, hash: value.hash_u32(), text: is_text.then(|| value.clone()), packed: share_packed(value) }
    }

    fn is_current(&mut self) -> bool {
        let Ok(owner) = Gd::<Object>::try_from_instance_id(self.owner) else { return false };
        let value = owner.get(&self.name);
        let (old, new) = (self.packed.take(), share_packed(&value));
        let is_shared = old.zip(new.as_ref()).is_some_and(|(old, new)| old.1 == new.1);
        self.packed = new;
        is_shared || (self.hash == value.hash_u32() && self.text.as_ref().is_none_or(|text| *text == value))
    }
}

type Source = Option<(InstanceId, GString)>;

fn source_of(object: &Gd<Resource>) -> Source {
    object.get_script().map(|script| (script.instance_id(), script.get_source_code()))
}

#[derive(Default)]
pub struct Exports {
    seen: Vec<Seen>,
    /// The owner, and each resource that it holds, with its script.
    resources: Vec<(InstanceId, Source)>,
    connected: Vec<InstanceId>,
}

impl Exports {
    /// Whether anything differs from the last call. The first call says no. Held resources that
    /// signal their own changes are connected to `on_changed`. This may run getters, so borrow nothing.
    pub fn have_changed(&mut self, owner: &Gd<Resource>, on_changed: impl FnOnce() -> Callable) -> bool {
        let is_first = self.resources.is_empty();
        let has_script = |(id, source): &(InstanceId, Source)| {
            Gd::try_from_instance_id(*id).is_ok_and(|resource| source_of(&resource) == *source)
        };
        if !is_first && self.resources.iter().all(has_script) && self.seen.iter_mut().all(Seen::is_current) {
            return false;
        }
        let (old, on_changed) = (std::mem::take(self), on_changed());
        for mut resource in old.connected.into_iter().filter_map(|id| Gd::<Resource>::try_from_instance_id(id).ok()) {
            resource.disconnect("changed", &on_changed);
        }
        self.walk(owner, &on_changed);
        !is_first
    }

    fn connect(&mut self, mut resource: Gd<Resource>, on_changed: &Callable) {
        if !self.connected.contains(&resource.instance_id()) {
            self.connected.push(resource.instance_id());
            resource.connect("changed", on_changed);
        }
    }

    fn walk(&mut self, owner: &Gd<Resource>, on_changed: &Callable) {
        // Deeper than any export, and an end to an array that holds itself.
        const DEEPEST: usize = 16;
        let mut pending = vec![(owner.to_variant(), 0)];
        while let Some((value, depth)) = pending.pop() {
            let deeper = |value: Variant| (value, depth + 1);
            if let Some(resource) = value.try_to::<Gd<Resource>>().ok().filter(|found| !self.knows(found)) {
                self.resources.push((resource.instance_id(), source_of(&resource)));
                if resource != *owner {
                    self.connect(resource.clone(), on_changed);
                }
                let Some(script) = resource.get_script() else { continue };
                self.connect(script.upcast(), on_changed);
                let exported = (PropertyUsageFlags::SCRIPT_VARIABLE | PropertyUsageFlags::STORAGE).ord();
                for info in resource.get_property_list().iter_shared() {
                    if info.at("usage").to::<i64>() as u64 & exported == exported {
                        let name = StringName::from(&info.at("name").to_string());
                        let value = resource.get(&name);
                        self.seen.push(Seen::new(resource.instance_id(), name, &value));
                        pending.push((value, 0));
                    }
                }
            } else if depth == DEEPEST {
                continue;
            } else if let Ok(array) = value.try_to::<AnyArray>() {
                pending.extend(array.iter_shared().map(deeper));
            } else if let Ok(dictionary) = value.try_to::<AnyDictionary>() {
                pending.extend(dictionary.iter_shared().flat_map(|(key, value)| [key, value]).map(deeper));
            }
        }
    }

    fn knows(&self, resource: &Gd<Resource>) -> bool {
        self.resources.iter().any(|(id, _)| *id == resource.instance_id())
    }
}
