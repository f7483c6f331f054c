extends Label
## Keys 1 to 5 switch the ground's extractor.

const NAMES: PackedStringArray = ["Marching cubes", "Surface nets", "Dual contouring", "Subgrid", "Blocks"]
const HELP := "1 to 5: the ground's extractor   Right mouse: look   WASD: move   Q, E: down, up   Shift: fast"

@export var volume: CelestialVolume


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key.pressed and key.physical_keycode >= KEY_1 and key.physical_keycode <= KEY_5:
		volume.extractor = key.physical_keycode - KEY_1


func _process(_delta: float) -> void:
	var stats := volume.get_stats()
	text = "%s: %d triangles, %.2f ms a frame\n%s" % [NAMES[volume.extractor], stats.triangles, stats.frame_ms, HELP]
