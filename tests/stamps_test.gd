extends "res://tests/support/placing_suite.gd"
## What stamps and roads do to the ground.

const RUNS = ["headless"]
const Routes = preload("support/routes.gd")


func _image(values: Array, width: int) -> Image:
	var bytes := PackedFloat32Array(values).to_byte_array()
	return Image.create_from_data(width, floori(values.size() / float(width)), false, Image.FORMAT_RF, bytes)


func test_a_stamp_levels_its_shape_at_once_and_follows_its_node():
	var planet := make_planet({"builder": null})
	var holder := put(Node3D.new(), planet)
	var stamp := make_stamp(holder, {"position": Vector3(0, 1008, 0), "radius": 20.0, "falloff": 10.0})
	for probe in [[0.0, 8.0], [19.5, 8.0], [25.0, 4.0], [30.5, 0.0]]:
		check_near(height_below(planet, stamp, Vector3(0, 0, probe[0])), probe[1], 0.02, "at %s m" % probe[0])
	stamp.shape = CelestialStamp.SHAPE_RECTANGLE
	stamp.size = Vector2(80, 6)
	stamp.rotate_y(1.0)
	check_near(height_below(planet, stamp, Vector3(39, 0, 2)), 8.0, 0.003, "in a corner")
	check_near(height_below(planet, stamp, Vector3(0, 0, 14)), 0.0, 0.003, "beside it")
	holder.rotate_x(0.5)
	await frames(2)
	check_near(height_below(planet, stamp), 8.0, 0.003, "moved by its parent")
	check_near(planet.ground_radius_at(Vector3.UP), 1000.0, 0.003, "where it was")
	planet.radius = 1002.0
	check_near(height_below(planet, stamp), 6.0, 0.003, "on a larger planet")
	stamp.enabled = false
	check_near(height_below(planet, stamp), 0.0, 0.003, "turned off")


func test_stamps_and_roads_apply_in_tree_order():
	var planet := make_planet({"builder": null})
	var folder := put(Node3D.new(), planet)
	var road := make_road(planet, [Vector3(-9, 1003, 0), Vector3(9, 1003, 0)])
	var top := func(): return roundi(planet.ground_radius_at(Vector3.UP) - 1000.0)
	var first := make_stamp(folder, {"position": Vector3.UP * 1001.0})
	make_stamp(folder, {"position": Vector3.UP * 1002.0})
	check_eq(top.call(), 3, "the road is last, though it came first")
	planet.move_child(road, 0)
	check_eq(top.call(), 2, "the folder is last")
	for index in 300:
		make_stamp(planet, {"position": planet.direction_at(0.0, index) * 1000.0})
	folder.move_child(first, 1)
	await frames(2)
	check_eq(top.call(), 1, "reordered among many")
	folder.free()
	check_eq(top.call(), 3, "the road alone")


func test_a_heightmap_is_added_to_the_ground_and_is_live():
	var planet := make_planet()
	var pin := make_pin(planet)
	var corners := [Vector3(-15, 0, -15), Vector3(15, 0, -15), Vector3(-15, 0, 15), Vector3(15, 0, 15)]
	var bare := corners.map(func(corner): return height_below(planet, pin, corner))
	var texture := AtlasTexture.new()
	texture.atlas = ImageTexture.create_from_image(_image([0.0, 0.25, 0.75, 0.5, 1.0, NAN], 3))
	texture.region = Rect2(0, 0, 2, 2)
	var settings := {"shape": 1, "size": Vector2(40, 40), "heightmap": texture, "min_height": -4.0, "max_height": 4.0}
	var stamps := [make_stamp(pin, settings), make_stamp(pin, settings)]
	for corner in 4:
		check_near(height_below(planet, pin, corners[corner]) - bare[corner], [-8, -4, 0, 8][corner], 0.003, "added")
	texture.region = Rect2(2, 0, 1, 1)
	check_near(height_below(planet, pin, corners[0]) - bare[0], 4.0, 0.003, "after the texture has changed")
	texture.region = Rect2(2, 1, 1, 1)
	check("NaN" in stamps[1].get_warnings()[0], "a warning")
	check_near(height_below(planet, pin, corners[0]), bare[0], 1e-6, "with a bad texture")


func test_a_road_follows_the_planet_evenly_and_its_curve_is_live():
	var planet := make_planet()
	var at := func(latitude, longitude): return planet.ground_radius_at(planet.direction_at(latitude, longitude))
	var bare: float = at.call(30.0, 0.0)
	var road := make_road(planet, [Vector3(0, 0, 1010), Vector3(1100, 0, 0)])
	for longitude in [0.0, 10.0, 45.0, 77.0, 90.0]:
		check_near(at.call(0.1, longitude), 1010.0 + longitude, 0.01, "at %s degrees" % longitude)
	road.curve.add_point(Vector3(0, 1040, 0))
	check_near(at.call(45.0, 90.0), 1070.0, 0.01, "a new span")
	check_eq(at.call(30.0, 0.0), bare, "while it is open")
	road.curve.closed = true
	check_near(at.call(30.0, 0.0), 1020.0, 0.01, "closed")
	road.curve.set_point_out(0, Vector3(300, -300, 0))
	check_near(planet.ground_radius_at(road.curve.sample(0, 0.5)), 1055.0, 15.0, "on a bend")
	var stamps_only := make_planet({"builder": null})
	road.reparent(stamps_only)
	check(stamps_only.ground_radius_at(road.curve.sample(0, 0.5)) > 1040.0, "the bend, on another planet")
	check_eq(at.call(30.0, 0.0), bare, "once it has left")


func test_a_body_rests_on_a_pad_from_the_first_tick_and_on_new_ground_after():
	for radius in [1000.0, EARTH]:
		var planet := make_planet({"radius": radius})
		planet.position = -planet.surface_transform(20.0, 30.0).origin
		var pin := make_pin(planet, 20.0, 30.0, -4.0)
		make_stamp(pin)
		var body := RigidBody3D.new()
		put(CollisionShape3D.new(), body, {"shape": BoxShape3D.new()})
		body.transform = pin.global_transform.translated_local(Vector3.UP * 0.55)
		add(body)
		for tick in 20:
			await get_tree().physics_frame
		check_near(pin.to_local(body.position), Vector3.UP * 0.5, 0.06, "in a pit")
		pin.altitude -= 0.5
		for tick in 45:
			await get_tree().physics_frame
		check_near(pin.to_local(body.position), Vector3.UP * 0.5, 0.1, "once that is deeper")
		body.free()
		planet.free()


func test_a_move_rebakes_only_its_two_places_and_reparenting_the_planet_nothing():
	make_camera(UP * 1150.0).look_at(Vector3.ZERO)
	var planet := make_planet({"screen_error": 0.06, "tile_res": 16})
	var stamp := make_stamp(planet, {"position": UP * 1030.0, "radius": 3.0, "falloff": 3.0})
	check(planet.settle(60_000), "the planet settles")
	var all: int = planet.get_stats().baked
	var regions := []
	planet.ground_changed.connect(regions.append)
	stamp.position = -UP * 1030.0
	stamp.position = UP * 1030.0 + Vector3(20, 0, 0)
	check(not planet.is_settled(), "it is unsettled at once")
	check(planet.settle(60_000), "the planet settles")
	var rebaked: int = planet.get_stats().baked - all
	check(rebaked > 0 and rebaked < all / 8.0, "%d of %d chunks" % [rebaked, all])
	check(regions.size() == 1 and regions[0].has_point(stamp.position) and regions[0].has_point(UP * 1030.0), "both")
	check(not regions[0].has_point(-UP * 1030.0), "nowhere that it only passed through")
	planet.reparent(add(Node3D.new()))
	check(planet.settle(60_000), "the planet settles")
	check_eq(planet.get_stats().baked, all + rebaked, "bakes")
	check_near(planet.altitude_at(stamp.position), 0.0, 0.003, "the stamp after that")


func test_a_move_neither_repeats_an_error_nor_forgets_async_ground():
	var planet := make_planet({"builder": Routes.make("async")})
	var stamp := make_stamp(planet, {"position": UP * 1100.0})
	check_near(finest(planet, planet.ground_radius_at.bind(UP)), 1100.0, 0.003, "the pad")
	var batches: int = planet.builder.batches.size()
	stamp.position = -stamp.position
	var bare: float = 1000.0 + planet.builder.Waves.heights_at([UP], 20.0)[0]
	check_near(finest(planet, planet.ground_radius_at.bind(UP)), bare, 0.01, "where it was")
	check_eq(planet.builder.batches.size(), batches, "requests")
	planet.builder = Routes.from_script("func _height(_dirs): return PackedFloat32Array()")
	for move in 3:
		planet.ground_radius_at(UP)
		stamp.position += Vector3.ONE
		await frames(2)
	expect_error("`_height`")


func test_a_bad_stamp_or_road_says_so_and_does_nothing():
	var planet := make_planet({"builder": null})
	var top := Vector3.UP * 1005.0
	var cases := [
		[make_stamp(add(Node3D.new()), {"position": top}), "under a Celestial"],
		[make_road(add(Node3D.new()), [top, top + Vector3.RIGHT]), "under a Celestial"],
		[make_stamp(planet), "centre"],
		[make_stamp(planet, {"position": top * 1e4}), "space"],
		[make_stamp(planet, {"position": top, "radius": -1.0}), "`radius`"],
		[make_stamp(planet, {"position": top, "shape": 1, "size": Vector2(5, 0)}), "`size`"],
		[make_stamp(planet, {"position": top, "falloff": 1e30}), "quarter"],
		[make_stamp(planet, {"position": top, "heightmap": ImageTexture.new()}), "no picture"],
		[put(CelestialRoad.new(), planet), "two points"],
		[make_road(planet, [top, top * 1.1]), "two points"],
		[make_road(planet, [top, -top]), "opposite"],
		[make_road(planet, [top, Vector3.ZERO]), "centre"],
		[make_road(planet, [top, top + Vector3.RIGHT], {"width": 0.0}), "`width`"],
		[make_road(planet, range(5000).map(func(x): return top + Vector3(x * 0.01, 0, 0))), "4096"],
	]
	for case in cases:
		check(case[1] in "".join(case[0].get_warnings()), "%s in %s" % [case[1], case[0].get_warnings()])
	check_near(planet.ground_radius_at(Vector3.UP), 1000.0, 0.001, "the ground")
	var stamp := make_stamp(planet, {"position": top})
	for bad in [["radius", NAN], ["size", Vector2.INF], ["tint", Color(NAN, 0, 0)]]:
		stamp.set(bad[0], bad[1])
		expect_error("CelestialStamp." + bad[0])
	check(stamp.get_warnings().is_empty() and planet.ground_radius_at(Vector3.UP) > 1004.9, "old values stay")
