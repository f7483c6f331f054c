extends RefCounted
## Sets any property of ours to a value that a user might give it.

## With any value of these, a body that falls is no fault, or a warning is due. The game sets them itself.
const LEFT_ALONE = [
	"collision_enabled", "collision_layer", "collision_mask", "gravity", "gravity_range", "vram_budget_gib",
	"request_timeout", "radius", "cell_size", "screen_error", "view_distance", "max_depth", "max_instances",
]


static func edit(object: Object, random: RandomNumberGenerator) -> void:
	var type := object.get_class()
	var is_open := func(info): return info.usage & PROPERTY_USAGE_EDITOR and info.name not in LEFT_ALONE
	var properties := ClassDB.class_get_property_list(type, true).filter(is_open)
	if properties.is_empty():
		return
	var info: Dictionary = properties[random.randi() % properties.size()]
	var held = object.get(info.name)
	if held is Array and held:
		held = held[random.randi() % held.size()]
	if held is Object and held.get_class().begins_with("Celestial"):
		edit(held, random)
	elif info.type == TYPE_BOOL:
		object.set(info.name, not held)
	elif info.type == TYPE_COLOR:
		object.set(info.name, Color(random.randf(), random.randf(), random.randf()))
	elif info.hint == PROPERTY_HINT_ENUM and info.name != "encoding":
		var choices: PackedStringArray = info.hint_string.split(",").slice(0, 5)
		var choice := random.randi() % choices.size()
		object.set(info.name, int(choices[choice].get_slice(":", 1)) if ":" in choices[choice] else choice)
	elif info.hint == PROPERTY_HINT_RANGE and info.type in [TYPE_INT, TYPE_FLOAT]:
		var limits: PackedFloat64Array = info.hint_string.split_floats(",")
		var usual: float = ClassDB.class_get_property_default_value(type, info.name)
		var value := clampf(random.randf_range(0.3, 2.0) * (usual if usual else 5.0), limits[0], limits[1])
		object.set(info.name, type_convert(value, info.type))
	elif info.name == "seed":
		object.seed = random.randi()
