extends "res://tests/support/scatter_suite.gd"
## Scatter as cameras, planets and builders change under it.

const RUNS = ["forward_plus", "compatibility"]
const Routes = preload("res://tests/support/routes.gd")


func test_every_builder_carries_instances_and_they_follow_its_edits():
	make_camera()
	for route in Routes.names():
		var builder := Routes.make(route)
		var layer := make_layer({"scale": 2.0, "ground_color": true, "view_distance": 70.0})
		var planet := make_world([layer], {"builder": builder, "cell_size": 4.0})
		for turn in 2:
			# An async builder's ground is known only once it has been asked for.
			planet.ground_position(CORNER)
			await wait_until_settled(planet)
			hover(planet, CORNER, 20.0)
			await wait_until_settled(planet)
			check_eq(share_shown(planet, await picture(), 45.0), 1.0, "the share shown on %s, turn %d" % [route, turn])
			Routes.edit(builder)
			await frames(2)
		planet.free()


func test_new_instances_fade_in_and_a_settled_planet_does_no_more():
	make_camera()
	var planet := make_world([])
	hover(planet, CORNER, 25.0)
	await settled_picture(planet)
	planet.scatter_layers.append(make_layer({"scale": 3.0}))
	var least := INF
	while not planet.is_settled():
		var shown := count(await picture())
		least = minf(least, shown if shown > 0 else INF)
	await frames(1)
	var image := await picture()
	check(least < count(image) * 0.9, "they grow from %s pixels to %d" % [least, count(image)])
	var placed: int = planet.get_stats().scatter_placed
	await frames(5)
	check_eq(difference(image, await picture()), 0.0, "change at rest")
	check_eq(planet.get_stats().scatter_placed, placed, "placed at rest")


func test_they_stay_put_on_a_turning_earth_and_for_a_second_camera():
	make_camera()
	var planet := make_world([make_layer({"scale": 2.0})], {"radius": EARTH, "screen_error": 0.2})
	var viewport: SubViewport = add(SubViewport.new())
	viewport.size = Vector2i(160, 120)
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var first := camera
	var second := Camera3D.new()
	viewport.add_child(second)
	for turn in [0.0, 0.7]:
		planet.basis = Basis(Vector3.RIGHT, turn)
		var direction := planet.basis * CORNER
		planet.position -= planet.ground_position(direction)
		camera = second
		hover(planet, direction + Vector3(2e-4, 0, 0), 20.0)
		camera = first
		hover(planet, direction, 20.0)
		check_eq(share_shown(planet, await settled_picture(planet), 50.0), 1.0, "the share shown")
		check_eq(share_shown(planet, viewport.get_texture().get_image(), 50.0, second), 1.0, "and to the second camera")


func test_past_the_budget_the_near_ones_stay():
	make_camera()
	var layer := make_layer({"density": 8.0, "scale": 0.2, "view_distance": 200.0, "cast_shadow": false})
	var planet := make_world([layer], {"vram_budget_gib": 0.003, "screen_error": 0.05, "tile_res": 16})
	hover(planet, CORNER, 1.5)
	check(share_shown(planet, await settled_picture(planet), 2.5) > 0.9, "those nearby are all there")
	var stats := planet.get_stats()
	check(stats.scatter_bytes > 0 and stats.vram_bytes <= 0.003 * (1 << 30), "within the budget: %s" % stats)
	check("is thinned out" in "".join(planet.get_warnings()), "a warning")
	layer.max_instances = 2000
	check(share_shown(planet, await settled_picture(planet), 2.0) > 0.9, "and with few allowed")
	check(planet.get_stats().scatter_instances <= 2000, "within max_instances")


func test_the_ready_made_layers_draw_and_the_grass_waves():
	make_camera()
	var planet := make_world([])
	camera.transform = planet.surface_transform(-15.0, 174.0, 1.7, 45.0)
	var bare := await settled_picture(planet)
	for kind in ["trees", "pines", "rocks", "grass"]:
		var layer: CelestialScatterLayer = load("res://addons/celestial/scatter/%s.tres" % kind).duplicate()
		layer.view_distance = 8.0 if kind == "grass" else 150.0
		planet.scatter_layers = [layer]
		var image := await settled_picture(planet)
		check(difference(bare, image) > 0.5, "the %s show" % kind)
		if kind == "grass":
			await get_tree().create_timer(0.2).timeout
			check(difference(image, await picture()) > 0.5, "the grass moves")
