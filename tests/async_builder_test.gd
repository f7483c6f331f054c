extends "res://tests/support/planet_suite.gd"
## Builders with `_bake_requested`.

const RUNS = ["headless"]
const Routes = preload("support/routes.gd")
const Waves = preload("support/waves.gd")

var builder: Resource


func _holding_planet(properties := {}) -> Celestial:
	builder = Routes.make("async")
	builder.is_holding = true
	return make_planet({"builder": builder, "screen_error": 0.1}.merged(properties))


func _level(request: CelestialBakeRequest, height: float) -> PackedFloat32Array:
	var heights := PackedFloat32Array()
	heights.resize(request.size * request.size)
	heights.fill(height)
	return heights


func test_a_query_gets_the_fallback_and_asks_for_the_finest_ground():
	var planet := _holding_planet()
	builder.fallback = CelestialNoiseBuilder.new()
	await wait_until_settled(planet)
	check(builder.held.is_empty(), "nothing is wanted with no camera")
	check_near(planet.ground_radius_at(CORNER), make_planet().ground_radius_at(CORNER), 1e-3, "the fallback")
	check(not planet.is_settled(), "a query unsettles it")
	await frames(2)
	check(builder.held.size() <= 3 and builder.held[0].spacing < 0.5 and builder.held[0].radius == 1000.0, "requests")
	for height in [5.0, 6.0]:
		var settled := []
		planet.settled.connect(settled.append.bind(true), CONNECT_ONE_SHOT)
		for request in builder.held:
			check(request.submit(_level(request, height)), "an answer is taken")
		await wait_until_settled(planet)
		check_near(planet.ground_radius_at(CORNER), 1000.0 + height, 1e-3, "each answer refines")
		check_eq(settled.size(), 1, "signals")


func test_requests_are_bounded_nearest_first_and_answered_in_any_order_from_threads():
	make_camera(Vector3(0, 0, 1040))
	var planet := _holding_planet()
	await frames(3)
	while not planet.is_settled():
		var held: Array = builder.held.filter(func(request): return not request.is_cancelled())
		check(held.size() <= 64, "%d requests" % held.size())
		builder.held.clear()
		held.reverse()
		var task := WorkerThreadPool.add_group_task(func(index): builder.answer(held[index]), maxi(held.size(), 0))
		WorkerThreadPool.wait_for_group_task_completion(task)
		await frames(1)
	for batch in builder.batches:
		var distances: Array = batch.map(func(middle): return (middle * 1000.0).distance_to(camera.position))
		check(distances[0] <= distances.min() + 0.01 and distances[-1] >= distances.max() - 0.01, "nearest first")
	check_near(planet.ground_radius_at(Vector3.BACK), 1030.0, 0.05, "the ground")


func test_the_fallback_is_drawn_in_full_until_something_arrives():
	make_camera(Vector3(0, 0, 1100))
	var planet := _holding_planet()
	builder.fallback = CelestialNoiseBuilder.new()
	check(not planet.settle(300), "settle times out while requests are held")
	check(planet.get_stats().depths.size() > 3 and not planet.is_settled(), "stand-ins: %s" % planet.get_stats())
	builder.is_holding = false
	builder.held.map(builder.answer)
	check(planet.settle(60_000), "the real ground replaces it")


func test_stale_and_unwanted_requests_are_cancelled():
	make_camera(Vector3(0, 0, 1040))
	var planet := _holding_planet()
	await frames(3)
	var old: Array = builder.held.duplicate()
	builder.height = 40.0
	await frames(2)
	check(old.all(func(request): return request.is_cancelled()), "a change cancels")
	check(not old[0].submit(_level(old[0], 500.0)), "a stale answer is refused")
	check_near(planet.ground_radius_at(old[0].dirs[100]), 1000.0, 1e-3, "and never shows")
	builder.is_holding = false
	builder.held.map(builder.answer)
	check(planet.settle(60_000), "the terrain settles")
	builder.held.clear()
	builder.is_holding = true
	camera.position = Vector3(1070, 0, 0)
	await frames(3)
	camera.position = Vector3(0, 0, 90_000)
	await wait_until_settled(planet)
	check(builder.held and builder.held.all(func(request): return request.is_cancelled()), "leaving cancels")


func test_failed_dropped_late_and_malformed_answers_get_one_error_each():
	var faults := {
		"no luck": func(request): request.fail("no luck"),
		"was dropped": func(_request): pass,
		"submitted 2 heights": func(request): check(not request.submit([1, 2]), "a short answer"),
		"submitted a height that is NaN": func(request): check(not request.submit(_level(request, NAN)), "NaN"),
		"submitted 1 colours": func(request): check(not request.submit(_level(request, 0), [Color.RED]), "colours"),
	}
	make_camera()
	for message in faults:
		var planet := _holding_planet()
		for frame in 10:
			await frames(1)
			builder.held.map(faults[message])
			builder.held.clear()
		check(planet.is_settled() and planet.get_stats().chunks > 0 and planet.get_stats().failed >= 6, message)
		expect_error(message)
		planet.free()
	var silent := _holding_planet()
	builder.request_timeout = 0.05
	check(silent.settle(10_000), "a silent builder settles")
	expect_error("request_timeout")
	check(builder.held.all(func(request): return request.is_cancelled()), "late requests are cancelled")


func test_a_query_gets_the_finest_level_that_the_builder_has():
	var planet := _holding_planet()
	planet.ground_radius_at(Vector3.ONE)
	while not planet.is_settled():
		for request in builder.held:
			if request.depth > 3:
				request.fail("too deep")
			else:
				request.submit(_level(request, 8.0))
		builder.held.clear()
		await frames(1)
	expect_error("too deep")
	check_near(planet.ground_radius_at(Vector3.ONE), 1008.0, 1e-3, "the coarser ground")
	check(planet.is_settled(), "nothing is asked again")


func test_refresh_rebakes_only_its_cap():
	make_camera(Vector3(0, 0, 1040))
	var planet := _holding_planet()
	builder.is_holding = false
	check(planet.settle(60_000), "the terrain settles")
	var all: int = planet.get_stats().baked
	var regions := []
	planet.ground_changed.connect(regions.append)
	builder.refresh(Vector3(0.2, 0, 1), 0.5)
	check(not planet.is_settled(), "it is unsettled at once")
	check(planet.settle(60_000), "the terrain settles")
	var again: int = planet.get_stats().baked - all
	check(again > 0 and again < all / 5, "%d of %d" % [again, all])
	check(regions.size() == 1 and regions[0].has_point(Vector3(0.2, 0, 1).normalized() * 1030), "ground_changed")
	builder.refresh(Vector3.ZERO, 1.0)
	expect_error("refresh needs")


func test_both_methods_and_a_loop_of_fallbacks_are_reported():
	builder = Routes.from_script("func _height(_dirs): pass\nfunc _bake_requested(_requests): pass")
	make_planet({"builder": builder}).radius = 5.0
	expect_error("and so is async")
	builder.fallback = builder
	expect_error("cannot be the builder itself")
