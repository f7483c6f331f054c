extends Label
## Says what is under the mouse, and plants or clears it on a click. It paints the 2D map, and the 3D one follows.

const BUSH := Vector2i(4, 7)
const HELP := "Left mouse: plant, clear   Right mouse: turn   Wheel: zoom   WASD: move"

@export var world: CelestialTileWorld
@export var camera: Camera3D
@export var layer: TileMapLayer

var _cell := Vector2i.ZERO


func _unhandled_input(event: InputEvent) -> void:
	var button := event as InputEventMouseButton
	if not button or not button.pressed or button.button_index != MOUSE_BUTTON_LEFT:
		return
	if world.shape_at(_cell) == &"flat":
		layer.set_cell(_cell, 0, BUSH)
	else:
		layer.erase_cell(_cell)


func _process(_delta: float) -> void:
	var mouse := get_viewport().get_mouse_position()
	var point: Variant = Plane.PLANE_XZ.intersects_ray(camera.project_ray_origin(mouse), camera.project_ray_normal(mouse))
	if point != null:
		_cell = world.cell_at(point)
	var stats := world.get_stats()
	var lines: PackedStringArray = [
		"%d fps, of which the map takes %.2f ms" % [Engine.get_frames_per_second(), stats.frame_ms],
		"%d chunks, %d triangles, %d chunks built" % [stats.chunks, stats.triangles, stats.baked],
		"%s: %s, %.2f m" % [_cell, world.shape_at(_cell), world.height_at(_cell)],
		HELP,
	]
	text = "\n".join(lines)
