extends "res://tests/support/planet_suite.gd"
## Several viewports, planets and kinds of camera.

const RUNS = ["forward_plus", "mobile", "compatibility", "render_thread"]


func _split_screen() -> Camera3D:
	var viewport := SubViewport.new()
	viewport.size = Vector2i(160, 90)
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var second: Camera3D = camera.duplicate()
	viewport.add_child(second)
	add(viewport)
	return second


func _levels(planet: Celestial) -> int:
	check(planet.settle(60_000), "the terrain settles")
	return planet.get_stats().depths.size()


func test_each_viewport_gets_its_detail_unless_it_masks_the_planet_out():
	make_camera()
	var planet := make_planet({"screen_error": 0.15})
	var from_orbit := _levels(planet)
	var second := _split_screen()
	second.look_at_from_position(planet.ground_position(-CORNER) - CORNER * 3.0, Vector3.ZERO)
	check(_levels(planet) > from_orbit + 3, "the second camera refines the far side")
	check(not is_magenta(centre_of(await settled_picture(planet))), "the first sees the planet")
	check_eq(count_magenta(second.get_viewport().get_texture().get_image()), 0, "holes in the second")
	second.cull_mask = 2
	check_eq(_levels(planet), from_orbit, "levels once it is masked out")


func test_an_orthographic_camera_sees_the_whole_disc():
	make_camera().set_orthogonal(2400.0, 0.05, 4000.0)
	var image := await settled_picture(make_planet({"builder": null, "screen_error": 0.1}))
	var disc := PI * pow(image.get_height() * 1000.0 / 2400.0, 2.0)
	check_near(image.get_width() * image.get_height() - count_magenta(image), disc, 0.02 * disc, "pixels")


func test_a_near_planet_hides_a_far_one():
	make_camera()
	var near := make_planet({"builder": null, "screen_error": 0.2})
	var alone := await settled_picture(near)
	var far := make_planet({"radius": 9000.0, "position": Vector3(0, 0, -13_000), "screen_error": 0.2})
	var both := await settled_picture(far)
	check(count_magenta(both) < count_magenta(alone) - 5000, "the far one shows around it")
	check(centre_of(both).is_equal_approx(centre_of(alone)), "and not through it")


func test_an_anchor_prepares_the_picture_for_a_teleport():
	make_camera()
	var planet := make_planet({"screen_error": 0.15})
	var anchor: CelestialAnchor = add(CelestialAnchor.new())
	anchor.prepare_picture = true
	anchor.collision = false
	anchor.position = planet.ground_position(-CORNER) - CORNER * 2.0
	check(planet.settle(60_000), "the terrain settles")
	var baked: int = planet.get_stats().baked
	camera.position = anchor.position
	check(planet.settle(60_000), "the terrain settles")
	check_eq(planet.get_stats().baked, baked, "chunks baked after it")


func test_a_scene_that_is_loaded_and_made_on_a_thread():
	make_camera()
	var scene := PackedScene.new()
	var saved := make_planet({"radius": 1200.0, "screen_error": 0.2})
	scene.pack(saved)
	saved.free()
	ResourceSaver.save(scene, "user://threaded.tscn")
	var thread := Thread.new()
	thread.start(func(): return ResourceLoader.load("user://threaded.tscn", "", 0).instantiate())
	while thread.is_alive():
		await frames(1)
	check(not is_magenta(centre_of(await settled_picture(add(thread.wait_to_finish())))), "it is drawn")


func test_the_picture_holds_still_through_origin_shifts_and_interpolated_motion():
	get_tree().physics_interpolation = true
	var origin: CelestialOrigin = add(CelestialOrigin.new())
	var planet := make_planet({"radius": EARTH, "screen_error": 0.15})
	planet.reparent(origin)
	make_camera().reparent(origin)
	origin.recenter(planet.ground_position(CORNER))
	hover(planet, CORNER, 2.0, 50.0)
	camera.reset_physics_interpolation()
	var before := await settled_picture(planet)
	origin.recenter(Vector3(700.3, -123.4, 55.5))
	check_near(difference(before, await picture()), 0.0, 0.5, "after a shift")

	planet.radius = 1000.0
	planet.position = Vector3.ZERO
	camera.reparent(planet)
	hover(planet, CORNER, 2.0, 50.0)
	planet.reset_physics_interpolation()
	before = await settled_picture(planet)
	var move := func(): planet.position.x += 1.0
	get_tree().physics_frame.connect(move)
	for frame in 6:
		check_near(difference(before, await picture()), 0.0, 0.5, "on a moving planet")
	get_tree().physics_frame.disconnect(move)
	get_tree().physics_interpolation = false
