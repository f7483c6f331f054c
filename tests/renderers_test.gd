extends "res://tests/support/planet_suite.gd"
## What must hold however the planet is drawn.

const RUNS = ["forward_plus", "mobile", "compatibility", "render_thread", "validation"]


func test_a_new_planet_shows_in_its_first_frames():
	make_camera(Vector3(0, 0, 2500))
	make_planet()
	await frames(2)
	var image := await picture()
	check(not is_magenta(centre_of(image)), "the planet is in the middle")
	check(is_magenta(image.get_pixel(2, 2)), "and does not fill the view")


func test_the_ground_is_whole_while_the_pool_grows():
	make_camera().fov = 40.0
	var planet := make_planet({"max_bakes_per_frame": 200})
	hover(planet, CORNER, 20.0)
	await frames(2)
	var first_bytes: int = planet.get_stats().vram_bytes
	while not planet.is_settled():
		check_eq(count_magenta(await picture()), 0, "magenta pixels")
	check(planet.get_stats().vram_bytes > first_bytes, "memory is taken as needed")


func test_colours_arrive_as_they_were_given():
	make_camera(Vector3(0, 0, 2000))
	var planet := make_planet()
	var color := Color(0.2, 0.5, 0.7)
	planet.builder.land_share = 0.0
	planet.builder.deep_sea_color = color
	var seen := centre_of(await settled_picture(planet))
	check_near(Vector3(seen.r, seen.g, seen.b), Vector3(color.r, color.g, color.b), 0.03, "the sea floor")


func test_the_sea_and_the_sky_come_and_go():
	make_camera(Vector3(0, 0, 2500))
	var planet := make_planet({"builder": null, "water": CelestialWater.new(), "atmosphere": CelestialAtmosphere.new()})
	planet.water.level = 30.0
	planet.atmosphere.cloud_cover = 0.0
	await frames(3)
	var seen := centre_of(await settled_picture(planet))
	check(seen.b > seen.r, "the sea is blue: %s" % seen)
	planet.free()
	await frames(2)
	check_eq(count_magenta(await picture()), 320 * 180, "magenta pixels once it is freed")
	# Godot's own copy of the depth buffer does this, for any material that reads it, such as one with proximity fade.
	_harness_errors.consume("format (VK_FORMAT_R32_SFLOAT). Any loads or stores")


func test_it_draws_past_the_far_plane():
	make_camera(Vector3(0, 0, 4 * EARTH))
	var image := await settled_picture(make_planet({"radius": EARTH}))
	var share := 1.0 - count_magenta(image) / float(image.get_width() * image.get_height())
	var disc := PI * pow(tan(asin(0.25)) / tan(deg_to_rad(37.5)) * 90.0, 2.0) / (320.0 * 180.0)
	check_near(share, disc, 0.03 * disc, "the share of the picture that is planet")


func test_at_rest_nothing_is_baked_or_executed():
	make_camera()
	var planet := make_planet()
	hover(planet, CORNER, 300.0, 40.0)
	await settled_picture(planet)
	var before := planet.get_stats()
	await frames(8)
	check(before.baked > 6 and before.executes > 0, "there was work before")
	check_eq(planet.get_stats().baked, before.baked, "baked")
	check_eq(planet.get_stats().executes, before.executes, "executes")


func test_freeing_and_moving_in_the_middle_of_a_bake():
	make_camera(Vector3(0, 0, 1100))
	var other_parent := add(Node3D.new())
	for wait in 4:
		var planet := make_planet({"tile_res": 128})
		await frames(wait)
		planet.reparent(other_parent)
		await frames(1)
		check(not is_magenta(centre_of(await picture())) or wait == 0, "it draws under its new parent")
		check(not planet.is_settled(), "it is still baking")
		planet.queue_free()
	await frames(2)
	check(is_magenta(centre_of(await picture())), "nothing of it is left")
