extends Label
## Shows what a planet is drawing and what that costs. L paints its levels of detail.

const MEBIBYTE := 1024.0 * 1024.0
const HELP := "Right mouse: look   WASD: move   Q, E: down, up   Shift: fast   L: levels"

@export var planet: Celestial


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key.pressed and not key.echo and key.physical_keycode == KEY_L:
		planet.lod_colors = not planet.lod_colors


func _process(_delta: float) -> void:
	var stats := planet.get_stats()
	var place := planet.geodetic_of(get_viewport().get_camera_3d().global_position)
	var lines: PackedStringArray = [
		"%d fps, of which the planet takes %.2f ms" % [Engine.get_frames_per_second(), stats.frame_ms],
		"%d chunks, %d triangles, %d queued" % [stats.chunks, stats.triangles, planet.chunks_in_queue()],
		"%.1f MiB of video memory, %d chunks baked" % [stats.vram_bytes / MEBIBYTE, stats.baked],
		"%.3f°, %.3f°, %.1f m above the ground" % [place[0], place[1], place[2]],
		HELP,
	]
	text = "\n".join(lines)
