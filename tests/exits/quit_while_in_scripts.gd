extends SceneTree
## Quits while our workers, the engine's pool and the shader thread are all in users' code.

const Routes = preload("res://tests/support/routes.gd")
const SLOW = """
func _height(dirs):
	var heights := PackedFloat32Array()
	for dir in dirs:
		OS.delay_usec(20)
		heights.append(dir.x)
	return heights
"""


func _initialize():
	var camera := Camera3D.new()
	camera.position.z = 1100
	root.add_child(camera)
	var builders := Routes.names().map(Routes.make) + [Routes.from_script(SLOW)]
	builders[-1].thread_safe = true
	var planet: Celestial
	for builder in builders:
		planet = Celestial.new()
		planet.builder = builder
		planet.screen_error = 0.1
		root.add_child(planet)
	for frame in 3:
		await process_frame
	quit(0 if planet.get_stats().in_flight > 0 else 1)
