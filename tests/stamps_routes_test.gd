extends "res://tests/support/placing_suite.gd"
## Pins, stamps and roads on every route, in queries and in the picture.

const RUNS = ["headless", "forward_plus"]
const Routes = preload("support/routes.gd")


func _planet_on(route: String, radius := 1000.0) -> Celestial:
	return make_planet({"builder": Routes.make(route), "radius": radius, "screen_error": 0.15, "tile_res": 16})


func _check_level(planet: Celestial, pin: CelestialPin, what: String) -> void:
	for offset in [Vector3(0.5, 0, 0.5), Vector3(40, 2, 0)]:
		# The road's far end is in the pin's flat frame, and the ground there is at that point's own height.
		var point: Vector3 = pin.to_global(offset)
		var up := planet.up_at(point)
		var tolerance := 0.003 if offset.y == 0.0 else 0.02
		check_near(finest(planet, planet.altitude_at.bind(point)), 0.0, tolerance, what)
		var hit: Dictionary = finest(planet, planet.raycast.bind(point + up * 50.0, point - up * 50.0))
		check_near(hit.get("position"), point, tolerance + 0.001, what + ": a ray")
	check(finest(planet, planet.get_faces.bind(AABB(pin.global_position, Vector3.ZERO).grow(0.5))).size() > 5, what)


func test_every_query_sees_them_and_they_follow_an_edit():
	for route in Routes.names():
		for radius in [1000.0, EARTH]:
			var planet := _planet_on(route, radius)
			planet.position = -finest(planet, planet.surface_transform.bind(20.0, 30.0)).origin
			var bare: Vector3 = planet.surface_transform(20.0, 30.0, 6.0).origin
			var pin := make_pin(planet, 20.0, 30.0, 6.0)
			make_road(pin, [Vector3.ZERO, Vector3(40, 2, 0)])
			make_stamp(pin)
			check(planet.settle(60_000), "the planet settles")
			check_near(pin.global_position, bare, 0.003, route + ": the pin")
			_check_level(planet, pin, route)
			Routes.edit(planet.builder)
			await wait_until_settled(planet)
			check(pin.global_position.distance_to(bare) > 0.005, route + ": the pin follows an edit")
			planet.position -= pin.global_position
			_check_level(planet, pin, route + ", edited")
			pin.get_children().map(func(child): child.enabled = false)
			check_near(planet.altitude_at(pin.global_position), 6.0, 0.003, route + ": with its stamps off")
			planet.free()


func test_a_baker_that_refines_is_not_asked_again_when_its_answers_move_a_stamp():
	make_camera(UP * 1100.0).look_at(Vector3.ZERO)
	var planet := _planet_on("async")
	planet.builder.is_holding = true
	var place := planet.coordinates_of(UP)
	var pin := make_pin(planet, place.x, place.y, 1.0)
	make_stamp(pin)
	var answered := []
	for turn in 100:
		await frames(1)
		for pair in [[answered, 15.0], [planet.builder.held, 12.0]]:
			pair[0].map(func(request): request.submit(Array(request.dirs).map(func(_dir): return pair[1])))
		answered = planet.builder.held
		planet.builder.held = []
		if answered.is_empty() and planet.is_settled():
			break
	check(planet.is_settled(), "it comes to rest")
	check_near(pin.position.length(), 1016.0, 0.003, "on the refined ground")
	var baked: int = planet.get_stats().baked
	pin.altitude = 1.01
	check(planet.settle(5000) and planet.get_stats().baked > baked, "a move is rebaked with no answer from the baker")


func test_the_picture_has_their_height_and_tint_from_orbit_and_while_dragged():
	if run == "headless":
		skip("it needs a picture")
		return
	make_camera()
	var marker: MeshInstance3D = add(MeshInstance3D.new())
	marker.mesh = SphereMesh.new()
	marker.scale = Vector3.ONE * 0.2
	marker.material_override = shader_material(
		"shader_type spatial; render_mode unshaded; void fragment() { ALBEDO = vec3(1, 0, 1); }"
	)
	var is_red := func(image): return centre_of(image).r > 0.6 and centre_of(image).g < 0.2 and centre_of(image).b < 0.2
	for route in Routes.names():
		var planet := _planet_on(route)
		var stamp := make_stamp(planet, {"position": UP * 1150.0, "radius": 90.0, "tint": Color.RED})
		camera.look_at_from_position(UP * 1153.0, Vector3.ZERO)
		for lift in [-0.15, 0.0]:
			marker.position = UP * (1150.0 + lift)
			check_eq(count_magenta(await settled_picture(planet)) > 0, lift == 0.0, "%s, lifted %.2f" % [route, lift])
		marker.position = Vector3.ZERO
		camera.position = UP * 2600.0
		check(is_red.call(await settled_picture(planet)), route + ": from orbit")
		var has_left := false
		for frame in 60:
			stamp.position = UP.rotated(Vector3.UP, 0.5 + 0.001 * frame) * 1150.0
			has_left = not is_red.call(await picture())
			if has_left:
				break
		check(has_left, route + ": it is redrawn before the drag ends")
		planet.free()


func test_scatter_stands_on_a_stamp_or_is_cleared_from_it():
	_check_scatter_on_stamp(null)


func test_stamp_clears_scatter_on_an_async_builder():
	var builder: Resource = Routes.make("async")
	builder.height = 0.0
	_check_scatter_on_stamp(builder)


func _check_scatter_on_stamp(builder: Resource) -> void:
	var layer := CelestialScatterLayer.new()
	layer.mesh = BoxMesh.new()
	layer.density = 0.2
	layer.view_distance = 40.0
	var planet := make_planet({"builder": builder, "screen_error": 0.15, "tile_res": 16})
	planet.scatter_layers = [layer]
	var stamp := make_stamp(planet, {"position": UP * 1004.0, "radius": 20.0})
	make_camera(UP * 1010.0).look_at(Vector3.ZERO)
	var within := func(metres): return planet.get_scatter_instances(0, stamp.position, metres)
	var is_level := func(found): return absf(found.transform.origin.length() - 1004.0) < 0.003
	check(within.call(19.0).size() > 100 and within.call(19.0).all(is_level), "instances stand on the pad")
	check(planet.settle(60_000), "the planet settles")
	var drawn: int = planet.get_stats().scatter_instances
	var outside: int = within.call(30.0).size() - within.call(20.0).size()
	stamp.clear_scatter = true
	check_eq([within.call(19.9).size(), within.call(30.0).size()], [0, outside], "instances on it and around it")
	check(planet.settle(60_000), "the planet settles")
	check(run == "headless" or planet.get_stats().scatter_instances < drawn - 50, "fewer are drawn")
