extends "res://tests/support/scatter_suite.gd"
## Omni and spot lights cache their shadow maps, and must redraw them when the terrain changes.

const RUNS = ["forward_plus", "compatibility"]


class Hill:
	extends CelestialBuilder

	var height := 0.0

	func _height(dirs: PackedVector3Array) -> PackedFloat32Array:
		var heights := PackedFloat32Array()
		for direction: Vector3 in dirs:
			heights.append(height * exp(-2500.0 * direction.distance_squared_to(Vector3.UP)))
		return heights


## A sphere with its north pole at the origin, seen from above.
func _create_planet(layers: Array, builder: Resource) -> Celestial:
	make_camera().environment.ambient_light_color = Color.BLACK
	camera.look_at_from_position(Vector3.UP * 15.0, Vector3.ZERO, Vector3.FORWARD)
	var properties := {"radius": 100.0, "position": Vector3.DOWN * 100.0, "builder": builder, "screen_error": 0.03}
	return make_world(layers, properties)


## Calls `change` with 0 and then with 1 under each type of lamp, and compares the result with a redrawn shadow.
func _assert_shadow_follows(planet: Celestial, change: Callable) -> void:
	for type: String in ["OmniLight3D", "SpotLight3D"]:
		var lamp: Light3D = add(ClassDB.instantiate(type))
		lamp.look_at_from_position(Vector3(-7, 5, 0), Vector3.ZERO)
		lamp.set_param(Light3D.PARAM_RANGE, 40.0)
		lamp.light_energy = 20.0
		lamp.shadow_enabled = true
		# The first two changes grow the GPU buffers, which redraws shadows as a side effect.
		for state: int in [0, 1, 0, 1]:
			change.call(state)
			await settled_picture(planet)
			await frames(3)
		var cached_image := await picture()
		lamp.shadow_enabled = false
		check(difference(cached_image, await picture()) > 2.0, "%s casts a shadow" % type)
		lamp.shadow_enabled = true
		await frames(3)
		check_near(difference(cached_image, await picture()), 0.0, 0.1, "difference from a new shadow of %s" % type)
		lamp.free()


func test_shadow_follows_rebaked_tiles() -> void:
	var hill := Hill.new()
	var set_height := func(state: int) -> void:
		hill.height = 3.0 * state
		hill.emit_changed()
	await _assert_shadow_follows(_create_planet([], hill), set_height)


func test_shadow_follows_dug_chunks() -> void:
	var planet := _create_planet([], null)
	var edit := func(state: int) -> void:
		planet.call("fill" if state == 1 else "dig", Vector3.UP, 2.0)
	await _assert_shadow_follows(planet, edit)


func test_shadow_follows_scatter_instances() -> void:
	var layer := make_layer({"view_distance": 40.0})
	var set_scale := func(state: int) -> void:
		layer.scale = 0.2 + 3.0 * state
	await _assert_shadow_follows(_create_planet([layer], null), set_scale)
