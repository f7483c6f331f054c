extends "res://tests/support/planet_suite.gd"
## The ground fills the view in every frame here, so any magenta is a hole.

const RUNS = ["forward_plus"]
const TINY_BUDGET = 0.001


func _check_frame(what: String) -> bool:
	return check_eq(count_magenta(await picture()), 0, "magenta pixels " + what)


func _start(properties: Dictionary) -> Celestial:
	make_camera().fov = 40.0
	var planet := make_planet(properties)
	hover(planet, Vector3.BACK, 0.4 * planet.radius)
	await frames(1)
	return planet


func _dive(properties: Dictionary, steps: int) -> void:
	var planet := await _start(properties)
	for step in steps + 1:
		var altitude := 0.4 * planet.radius * pow(5.0 / planet.radius, float(step) / steps)
		hover(planet, Vector3(0.2, 0.5, 0.8), altitude)
		await _check_frame("at %.1f m" % altitude)


func _teleport(properties: Dictionary) -> void:
	var planet := await _start(properties)
	for direction in random_directions(8):
		hover(planet, direction, 2.0)
		for frame in 3:
			await _check_frame("after a teleport to %s" % direction)


func _cross_corner(properties: Dictionary) -> void:
	var planet := await _start(properties)
	for step in range(-12, 13):
		hover(planet, CORNER + Vector3(1, -0.7, 0) * step * 0.004, 60.0, 15.0)
		if step == -12:
			check(planet.settle(60_000), "the terrain settles")
		await _check_frame("%d steps from a cube's corner" % step)


func _rebake(properties: Dictionary) -> void:
	var planet := await _start(properties)
	hover(planet, CORNER, 250.0)
	check(planet.settle(60_000), "the terrain settles")
	planet.max_bakes_per_frame = 16
	for frame in 30:
		if frame < 10:
			planet.builder.seed = frame + 1
		elif frame == 12:
			planet.chunk_res = 8
		elif frame == 16:
			planet.radius = 990.0
		await _check_frame("in frame %d of a rebake" % frame)


func test_the_check_sees_magenta():
	make_camera()
	var image := await picture()
	check_eq(count_magenta(image), image.get_width() * image.get_height(), "an empty scene")


func test_a_dive():
	await _dive({}, 30)


func test_a_dive_on_a_tiny_budget():
	await _dive({"vram_budget_gib": TINY_BUDGET}, 30)


func test_a_dive_to_an_earth():
	await _dive({"radius": EARTH}, 30)
	expect_error("km from the world's origin")


func test_teleports():
	await _teleport({})


func test_teleports_on_a_tiny_budget():
	await _teleport({"vram_budget_gib": TINY_BUDGET})


func test_crossing_a_cube_corner():
	await _cross_corner({})


func test_crossing_a_cube_corner_on_a_tiny_budget():
	await _cross_corner({"vram_budget_gib": TINY_BUDGET})


func test_a_rebake():
	await _rebake({})


func test_a_rebake_on_a_tiny_budget():
	await _rebake({"vram_budget_gib": TINY_BUDGET})


func test_a_camera_that_turns_after_the_planet_has_stepped():
	var planet := await _start({})
	check(planet.settle(60_000), "the terrain settles")
	await frames(1)
	hover(planet, Vector3.FORWARD, 300.0)
	await _check_frame("in the same frame")


func test_the_horizon_has_no_gap_under_it():
	make_camera()
	var planet := make_planet()
	for direction in random_directions(3):
		hover(planet, direction, 3.0, 85.0)
		var image := await settled_picture(planet)
		var holes := 0
		for x in image.get_width():
			var on_ground := false
			for y in image.get_height():
				var is_sky := is_magenta(image.get_pixel(x, y))
				# A leaning cliff can have sky under it, so the ray has the last word.
				if is_sky and on_ground:
					var ray := camera.project_ray_normal(Vector2(x + 0.5, y - 1.0))
					var below := camera.project_ray_normal(Vector2(x + 0.5, y + 2.0))
					var from := camera.global_position
					holes += int(planet.raycast(from, from + ray * 3000) and planet.raycast(from, from + below * 3000))
				on_ground = on_ground or not is_sky
		check_eq(holes, 0, "sky inside the ground toward %s" % direction)
