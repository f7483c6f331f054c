extends "res://tests/support/planet_suite.gd"
## The example that streams map tiles, against a server on loopback.

const RUNS = ["headless"]
const Terrarium = preload("res://addons/celestial/examples/terrarium/terrarium_builder.gd")
const PLACE = Vector3(0.3, 0.5, 0.8)

var server: Node
var builder: Terrarium
var folder: DirAccess


func _earth() -> Celestial:
	server = add(preload("support/tile_server.gd").new())
	folder = DirAccess.create_temp("tiles")
	builder = Terrarium.new()
	builder.url = "http://127.0.0.1:%d/{z}/{x}/{y}.png" % server.port
	builder.max_zoom = 8
	builder.cache_folder = folder.get_current_dir()
	return make_planet({"radius": EARTH, "builder": builder})


## Each height that the ground has on the way to its finest.
func _heights(planet: Celestial, place := PLACE) -> Array:
	var heights := []
	while true:
		var is_busy := builder.is_refining()
		var height := roundi(planet.ground_radius_at(place) - EARTH)
		if height not in heights:
			heights.append(height)
		if planet.is_settled() and not is_busy:
			break
		await frames(1)
	return heights


func test_slow_tiles_come_coarse_first_and_then_from_disk():
	var planet := _earth()
	server.delay_ms = 100
	planet.ground_radius_at(PLACE)
	while builder.tiles_in_flight() == 0:
		await frames(1)
	check_eq(await _heights(planet), [0, 500, 800], "heights")
	check_eq(builder.tiles_in_flight(), 0, "tiles in flight")
	check_eq(server.paths, ["/5/17/13.png", "/8/142/105.png"], "downloads")
	builder = builder.duplicate()
	planet.builder = builder
	check_eq((await _heights(planet))[-1], 800, "the height from the cache")
	check_eq(server.paths.size(), 2, "downloads")


func test_missing_tiles_fall_back_and_dropped_ones_are_fetched_again():
	var planet := _earth()
	server.absent_from = 7
	server.drops_first = true
	check_eq((await _heights(planet))[-1], 600, "the finest zoom that there is")


func test_the_cache_keeps_to_its_size_and_its_own_files():
	var planet := _earth()
	builder.cache_size = 0.005
	FileAccess.open(builder.cache_folder.path_join("mine.png"), FileAccess.WRITE).store_8(1)
	for place in random_directions(12):
		await _heights(planet, place)
	var total := 0
	for file in folder.get_files():
		total += FileAccess.get_size(builder.cache_folder.path_join(file))
	check(total > 1000 and total <= 5244 and server.paths.size() > 15, "%d bytes" % total)
	check(folder.file_exists("mine.png"), "another file stays")


func test_a_server_with_nothing_a_bad_url_and_no_url():
	check_eq(Terrarium.new().url, "", "the default")
	var planet := _earth()
	server.absent_from = 0
	await _heights(planet)
	expect_error("HTTP status 404")
	builder.url = "tiles/{z}.png"
	await frames(2)
	await _heights(planet)
	expect_error("must begin with http")
	builder.url = ""
	await frames(2)
	check_eq(await _heights(planet), [0], "level ground")
