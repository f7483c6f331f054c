extends "res://tests/support/planet_suite.gd"
## The cut and the stream, as their stats and signals show them.

const RUNS = ["headless"]


func _landed(properties := {}) -> Celestial:
	make_camera()
	var planet := make_planet(properties)
	hover(planet, CORNER, 2.0, 80.0)
	return planet


func _settled_stats(planet: Celestial) -> Dictionary:
	check(planet.settle(60_000), "it settles")
	return planet.get_stats()


func test_the_cut_follows_its_three_settings():
	var planet := _landed()
	var usual := _settled_stats(planet)
	check_eq(usual.depths.size(), 10, "levels down to half a metre")
	check_eq(usual.triangles, usual.chunks * 512, "triangles")
	check_eq(usual.stand_ins + usual.waiting + usual.in_flight, 0, "outstanding work")
	planet.screen_error = 0.08
	check(_settled_stats(planet).chunks < usual.chunks / 3, "a looser error draws less")
	planet.cell_size = 2.0
	check_eq(_settled_stats(planet).depths.size(), 8, "levels down to two metres")
	planet.max_depth = 0
	check_eq(_settled_stats(planet).depths.size(), 1, "only faces")


func test_culling_leaves_out_what_cannot_be_seen():
	make_camera(Vector3(0, 0, 1300))
	var planet := make_planet()
	var culled: int = _settled_stats(planet).chunks
	planet.horizon_cull = false
	check(_settled_stats(planet).chunks > 1.2 * culled, "the far side is drawn without horizon culling")
	camera.rotate_y(PI)
	check_eq(_settled_stats(planet).chunks, 0, "chunks behind the camera")


func test_it_settles_by_itself_within_the_bakes_allowed():
	var planet := _landed({"max_bakes_per_frame": 20, "screen_error": 0.05})
	var signals := []
	planet.settled.connect(func(): signals.append(planet.is_settled()))
	var baked := 0
	var progress := 0.0
	check(not planet.is_settled(), "not settled at first")
	while not planet.is_settled():
		check(planet.get_progress() >= progress and planet.get_progress() < 1.0, "progress rises")
		progress = planet.get_progress()
		await frames(1)
		check(planet.get_stats().baked - baked <= 20, "bakes in a frame")
		baked = planet.get_stats().baked
	await frames(10)
	check_eq(signals, [true], "one signal")
	check_eq([planet.get_progress(), planet.chunks_in_queue(), planet.get_stats().baked], [1.0, 0, baked], "at rest")


func test_a_spent_frame_budget_lets_one_result_through():
	var planet := _landed({"frame_budget_ms": 0.0})
	await frames(30)
	check(planet.get_stats().baked in range(10, 31), "baked %d" % planet.get_stats().baked)


func test_a_camera_move_is_noticed_within_two_frames():
	var planet := _landed()
	_settled_stats(planet)
	hover(planet, -CORNER, 2.0)
	await frames(2)
	check(not planet.is_settled() and planet.chunks_in_queue() > 0, "there is work to do")


func test_a_slider_drag_does_not_stack_rebakes():
	make_camera()
	var planet := make_planet()
	var one_planet: int = _settled_stats(planet).baked
	var regions := []
	planet.ground_changed.connect(func(region): regions.append(region))
	for step in 200:
		planet.builder.relief = 20.0 + step
	check(not planet.is_settled(), "not settled from the moment of a change")
	await wait_until_settled(planet)
	check(planet.get_stats().baked < 3 * one_planet, "%d after %d" % [planet.get_stats().baked, one_planet])
	if check_eq(regions.size(), 1, "ground_changed signals"):
		var ground := Array(random_directions(500)).map(planet.ground_position)
		check(ground.all(func(point): return regions[0].has_point(point)), "its region")


func test_a_small_budget_makes_the_whole_cut_coarser_and_then_rests():
	var planet := _landed({"vram_budget_gib": 0.005})
	var stats := _settled_stats(planet)
	check(stats.resident <= stats.slots and stats.slots < 300, "within its slots: %s" % stats)
	check(stats.ram_bytes <= 0.005 * (1 << 30), "and its RAM")
	await frames(30)
	check_eq(planet.get_stats().baked, stats.baked, "baked at rest")
	planet.vram_budget_gib = 1.0
	check(_settled_stats(planet).chunks > 3 * stats.chunks, "detail returns with the budget")


func test_settle_gives_up_at_its_timeout():
	var planet := _landed({"tile_res": 512})
	check(not planet.settle(0), "not settled")


func test_with_nobody_looking_nothing_is_baked():
	var planet := make_planet()
	check(planet.settle(1000), "settled")
	check_eq(planet.get_stats().baked, 0, "baked")


func test_it_streams_while_the_tree_is_paused():
	var planet := _landed({"screen_error": 0.1})
	get_tree().paused = true
	check(await wait_until_settled(planet), "settled")
	get_tree().paused = false


func test_reparenting_bakes_nothing():
	var planet := _landed()
	var baked: int = _settled_stats(planet).baked
	planet.reparent(add(Node3D.new()))
	check_eq(_settled_stats(planet).baked, baked, "baked")


func test_a_handler_may_change_or_free_the_planet():
	var planet := _landed({"max_depth": 2})
	planet.settled.connect(func(): planet.radius = 500.0, CONNECT_ONE_SHOT)
	planet.ground_changed.connect(func(_region): planet.queue_free())
	for frame in 500:
		await frames(1)
		if not is_instance_valid(planet):
			break
	check(not is_instance_valid(planet), "it was changed, and then freed")


func test_stats_are_monitors_while_in_the_tree():
	var planet := _landed({"name": "Terra", "max_depth": 3})
	var chunks: int = _settled_stats(planet).chunks
	check_eq(Performance.get_custom_monitor("Terra/chunks"), chunks, "the monitor")
	remove_child(planet)
	check(not Performance.has_custom_monitor("Terra/chunks"), "it is gone")
