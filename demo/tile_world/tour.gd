extends "../shared/tour_guide.gd"
## Looks from each side, and prints the stats.

const OrbitCamera = preload("orbit_camera.gd")

@export var world: CelestialTileWorld
@export var camera: OrbitCamera
@export var overlay: CanvasItem


func _go() -> void:
	overlay.hide()
	for side: String in ["south", "east", "north", "west"]:
		world.settle(60_000)
		await _save_picture(side)
		camera.angles.x += 90.0
	print(JSON.stringify(world.get_stats(), "  "))
