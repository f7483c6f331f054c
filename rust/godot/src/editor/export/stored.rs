//! What a resource holds when it is saved.

use std::collections::BTreeSet;

use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

const WALKED: [VariantType; 5] =
    [VariantType::OBJECT, VariantType::ARRAY, VariantType::DICTIONARY, VariantType::STRING, VariantType::NIL];

/// The resources and strings in `root`, at any depth and itself included. A scene stores its nodes' values too.
pub fn values_in(root: Variant) -> Vec<Variant> {
    let (mut pending, mut seen, mut found) = (vec![root], BTreeSet::new(), Vec::new());
    while let Some(value) = pending.pop() {
        if let Ok(array) = value.try_to::<AnyArray>() {
            pending.extend(array.iter_shared());
        } else if let Ok(dictionary) = value.try_to::<AnyDictionary>() {
            pending.extend(dictionary.iter_shared().map(|(_, item)| item));
        } else if value.get_type() == VariantType::STRING {
            found.push(value);
        } else if let Ok(resource) = value.try_to::<Gd<Resource>>()
            && seen.insert(resource.instance_id())
        {
            for property in resource.get_property_list().iter_shared() {
                let is_stored = property.at("usage").to::<i64>() as u64 & PropertyUsageFlags::STORAGE.ord() != 0;
                if is_stored && WALKED.contains(&VariantType::from_ord(property.at("type").to())) {
                    pending.push(resource.get(&property.at("name").to_string()));
                }
            }
            found.push(value);
        }
    }
    found
}
