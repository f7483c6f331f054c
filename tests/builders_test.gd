extends "res://tests/support/planet_suite.gd"
## What holds on every route, however the ground is made.

const RUNS = ["headless", "forward_plus"]
const Routes = preload("support/routes.gd")
const Waves = preload("support/waves.gd")
const UP = Vector3(0.48, 0.6, 0.64)


func _planet_on(route: String, radius := 1000.0) -> Celestial:
	return make_planet({"builder": Routes.make(route), "radius": radius, "screen_error": 0.15, "tile_res": 16})


## An async builder has the finest ground only once it has been asked.
func _finest(planet: Celestial, query: Callable) -> Variant:
	query.call()
	check(planet.settle(60_000), "the planet settles")
	return query.call()


func test_queries_agree_with_the_function_and_each_other():
	for route in Routes.names():
		for radius in [1000.0, EARTH]:
			var planet := _planet_on(route, radius)
			var ground: float = _finest(planet, planet.ground_radius_at.bind(UP))
			if route in Routes.WAVY:
				check_near(ground - radius, Waves.heights_at([UP], 20.0)[0], 0.01, route)
			planet.position = -planet.ground_position(UP)
			var hit: Dictionary = _finest(planet, planet.raycast.bind(UP * 50.0, UP * -50.0))
			check_near(_finest(planet, planet.altitude_at.bind(hit.position)), 0.0, 0.002, route + ": a ray")
			var faces: PackedVector3Array = _finest(planet, planet.get_faces.bind(AABB().grow(2.0)))
			check(faces.size() > 100, "%s: %d points" % [route, faces.size()])
			check_near(planet.altitude_at(faces[0]), 0.0, 0.002, route + ": a face")
			planet.free()


func test_an_edit_reaches_queries_and_then_all_is_at_rest():
	make_camera(UP * 1300.0)
	for route in Routes.names():
		var planet := _planet_on(route)
		var before: float = _finest(planet, planet.ground_radius_at.bind(UP))
		var regions := []
		planet.ground_changed.connect(regions.append)
		Routes.edit(planet.builder)
		await frames(2)
		var after: float = _finest(planet, planet.ground_radius_at.bind(UP))
		check(absf(after - before) > 0.1, "%s: from %f to %f" % [route, before, after])
		check(regions.any(func(region): return region.has_point(UP * after)), route + ": ground_changed")
		await frames(2)
		var stats := planet.get_stats()
		await frames(3)
		check_eq([planet.get_stats().baked, planet.get_stats().executes], [stats.baked, stats.executes], route)
		check_eq(stats.failed, 0, route + ": failures")
		check_eq(stats.device, "gpu" if route in ["gpu", "shader"] else stats.device, route)
		Routes.edit(planet.builder)
		await frames(2)
		planet.free()


func test_the_picture_is_where_queries_say_and_has_no_holes():
	if run == "headless":
		skip("it needs a picture")
		return
	make_camera()
	var marker: MeshInstance3D = add(MeshInstance3D.new())
	marker.mesh = SphereMesh.new()
	marker.mesh.radius = 0.02
	marker.mesh.height = 0.04
	marker.material_override = shader_material(
		"shader_type spatial; render_mode unshaded; void fragment() { ALBEDO = vec3(1, 0, 1); }"
	)
	for route in Routes.names():
		var planet := _planet_on(route)
		var ground: Vector3 = _finest(planet, planet.ground_position.bind(UP))
		hover(planet, UP, 1.0)
		for lift in [-0.04, 0.01]:
			marker.position = ground + planet.ground_normal(UP) * lift
			check_eq(count_magenta(await settled_picture(planet)) > 0, lift > 0.0, "%s, lifted %.2f" % [route, lift])
		planet.free()


func test_the_examples_bake_cleanly():
	make_camera()
	var examples := ["script/mesas", "async/threaded_builder", "gpu_noise/highlands"]
	for example in examples + ([] if run == "headless" else ["shader/craters"]):
		var builder := load("res://addons/celestial/examples/%s.tres" % example)
		var planet := make_planet({"builder": builder, "screen_error": 0.1})
		check(planet.settle(60_000), example)
		var radii := Array(planet.ground_radii_at(random_directions(50)))
		check(radii.max() - radii.min() > 5.0, example + " has relief")
		planet.free()
