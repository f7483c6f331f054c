extends "_bench.gd"
## An edit of every property, in a scene that has settled: the dearest frame that follows, with the call itself.
##
## The limit is a frame's budget. An edit that rebuilds the ground also has the time that it takes to settle.

const Scenes = preload("_scenes.gd")
const FRAMES := 4


func _run() -> void:
	root.add_child(CelestialOrigin.new())
	for size: String in Scenes.SIZES:
		for kind: String in ["planet", "volume", "tile_world"]:
			if is_wanted("edit_%s_%s" % [size, kind]):
				var scene := Scenes.new(self, size == "large")
				var parts: Array = scene.call(kind)
				for part: Object in parts:
					await _edit_all("edit_%s_%s" % [size, kind], parts[0], part)
				scene.clear()


func _edit_all(title: String, terrain: Node, part: Object) -> void:
	for info: Dictionary in ClassDB.class_get_property_list(part.get_class(), true):
		var held: Variant = part.get(info.name)
		var other: Variant = _other_value(info, held)
		# A view of kilometres has no room without its levels.
		if other == null or (info.name == "lod_enabled" and not terrain.bounds.has_volume()):
			continue
		terrain.settle(PATIENCE_MS)
		await frame_times([], 2)
		var edit := func(frame: int) -> void:
			if frame == 0:
				part.set(info.name, other)
		var frame := quantile(await frame_times([terrain], FRAMES, edit), 1.0)
		var settling := milliseconds_for(terrain.settle.bind(PATIENCE_MS))
		part.set(info.name, held)
		var job := "%s_%s.%s" % [title, part.get_class().trim_prefix("Celestial"), info.name]
		report_ratio(job, "frame_budget_ms", frame, terrain.frame_budget_ms)
		if settling > 1.0:
			report(job + "_then_settles", settling, "ms")


## A value near the one held, or null for a property that the inspector does not show or that has no such value.
func _other_value(info: Dictionary, held: Variant) -> Variant:
	if not info.usage & PROPERTY_USAGE_EDITOR or info.name in ["encoding", "byte_order", "meters_per_unit", "device"]:
		return null
	var other: Variant = held.duplicate() if held is Resource else null
	match typeof(held):
		TYPE_BOOL:
			other = not held
		TYPE_INT:
			other = _other_integer(info, held)
		TYPE_FLOAT:
			other = held * 0.95 if held else 0.05
		TYPE_COLOR:
			other = held.darkened(0.1)
		TYPE_VECTOR2, TYPE_VECTOR3:
			other = held * 0.9
		TYPE_TRANSFORM3D:
			other = held.translated(Vector3.ONE)
		TYPE_RECT2, TYPE_AABB:
			other = held.grow(-0.5) if held.size else null
		TYPE_ARRAY:
			other = held.slice(1) if held else null
	return other


func _other_integer(info: Dictionary, held: int) -> int:
	if info.hint != PROPERTY_HINT_ENUM:
		return held - 1 if held > 1 else held + 9 * int(info.name == "octaves") + 1
	var choices: Array = Array(info.hint_string.split(","))
	var values := range(choices.size())
	if ":" in choices[0]:
		values = choices.map(func(choice: String) -> int: return int(choice.get_slice(":", 1)))
	return values[absi(values.find(held) - 1)]
