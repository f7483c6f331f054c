extends "res://tests/support/planet_suite.gd"
## Elevation files, through the script API.

const RUNS = ["headless"]
const EARTH_FILE = "res://demo/earth/earth_etopo5_2160x1080.png"
const EXAMPLE = "res://addons/celestial/examples/heightmap/island.tres"
## Small enough for a 32-bit direction to find a pixel's centre, and large enough to hold every height.
const RADIUS = 100_000.0
const SQUARE = Rect2(10, 20, 8, 8)


func _builder(file: String, properties := {}) -> CelestialHeightmapBuilder:
	var builder := CelestialHeightmapBuilder.new()
	builder.heightmap_file = file
	for property in properties:
		builder.set(property, properties[property])
	return builder


func _planet(builder: Resource) -> Celestial:
	return make_planet({"radius": RADIUS, "cell_size": 0.01, "builder": builder})


func _height(planet: Celestial, latitude: float, longitude: float) -> float:
	return planet.ground_radius_at(planet.direction_at(latitude, longitude)) - planet.radius


func _flat_png(name: String, color: Color, format := Image.FORMAT_RGB8) -> String:
	var image := Image.create_empty(16, 8, false, format)
	image.fill(color)
	image.save_png("user://" + name)
	return "user://" + name


func _written(name: String, bytes: PackedByteArray) -> String:
	FileAccess.open("user://" + name, FileAccess.WRITE).store_buffer(bytes)
	return "user://" + name


func test_every_shared_file_gives_its_known_values():
	if not shared_data:
		skip("there is no shared data folder")
		return
	var probes: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(shared_data + "/probes.json"))
	for file: String in probes:
		if not probes[file] is Dictionary or not probes[file].has("points"):
			continue
		var facts: Dictionary = probes[file]
		var builder := _builder(shared_data.path_join(file))
		builder.min_height = facts.get("value_0_m", 0.0)
		builder.max_height = facts.get("value_65535_m", facts.get("value_1_m", 0.0))
		# The longitude and latitude of the first pixel's centre, and the step to the next.
		var step := [SQUARE.size.x / facts.width, SQUARE.size.y / facts.height]
		var first := [SQUARE.position.x + step[0] / 2, SQUARE.end.y - step[1] / 2]
		if file.ends_with(".hgt"):
			step = [1.0 / 1200, 1.0 / 1200]
			first = [-72.0, 45.0]
		elif facts.has("pixel_size") and facts.pixel_size[0] < 1.0:
			step = facts.pixel_size
			first = [facts.top_left_corner[0] + step[0] / 2, facts.top_left_corner[1] - step[1] / 2]
		elif file.begins_with("heightmaps/"):
			builder.region = SQUARE
		var planet := _planet(builder)
		for point: Dictionary in facts.points:
			var latitude: float = point.lat if point.has("lat") else first[1] - point.y * step[1]
			var longitude: float = point.lon if point.has("lon") else first[0] + point.x * step[0]
			var expected: float = 0.0 if point.m == null else point.m
			check_near(_height(planet, latitude, longitude), expected, 0.25, "%s, %s" % [file, point.name])


func test_a_projected_geotiff_says_so_unless_a_region_follows():
	if not shared_data:
		skip("there is no shared data folder")
		return
	var builder := _builder(shared_data + "/heightmaps/elev_vinschgau.tif")
	var planet := _planet(builder)
	builder.region = SQUARE
	check(_height(planet, 24, 14) > 388.0, "the map shows")
	builder.region = Rect2()
	check_near(_height(planet, 24, 14), 0.0, 1e-3, "the base shows")
	expect_error("projected (EPSG:32632)")


func test_images_as_users_save_them():
	for format in [Image.FORMAT_L8, Image.FORMAT_LA8, Image.FORMAT_RGB8, Image.FORMAT_RGBA8]:
		var file := _flat_png("Mon relief d'été %d.PNG" % format, Color.WHITE, format)
		check_near(_height(_planet(_builder(ProjectSettings.globalize_path(file))), 5, 5), 100.0, 1e-3, file)
	var builder := _builder(_flat_png("rgb.png", Color8(1, 150, 7)))
	var planet := _planet(builder)
	check_near(_height(planet, 5, 5), 394.3, 1e-3, "Terrain-RGB, found by itself")
	builder.encoding = CelestialHeightmapBuilder.ENCODING_TERRARIUM
	check_near(_height(planet, 5, 5), 256 + 150 + 7 / 256.0 - 32768, 1e-3, "Terrarium")
	var uid := ResourceUID.id_to_text(ResourceLoader.get_resource_uid(EARTH_FILE))
	check_eq(_height(_planet(_builder(uid)), 33, 88), _height(_planet(_builder(EARTH_FILE)), 33, 88), "by uid")


func test_a_bad_file_gives_one_error_and_the_base_stands():
	make_camera()
	var noise := CelestialNoiseBuilder.new()
	var expected := _height(make_planet({"builder": noise}), 5, 5)
	var causes := {
		"user://nowhere.png": "not found",
		"uid://nowhere": "not found",
		_written("empty.tif", []): "empty",
		_written("cut.png", FileAccess.get_file_as_bytes(EARTH_FILE).slice(0, 100_000)): "truncated",
		_written("odd.r16", [1, 2, 3, 4, 5, 6]): "not square",
		_written("words.png", "not a picture".to_ascii_buffer()): "not a PNG",
		_written("hills.hgt", [0, 1, 0, 2, 0, 3, 0, 4]): "N44W072",
		_written("N44W072.hgt.zip", [80, 75, 3, 4, 0, 0]): "archive",
		_flat_png("photo.png", Color.ORANGE): "encoding",
	}
	for file in causes:
		var builder := _builder(file, {"base": noise})
		var planets := [make_planet({"builder": builder}), make_planet({"builder": builder})]
		for planet in planets:
			check(planet.settle(60_000), "it settles")
			builder.exaggeration += 1.0
			check_eq(_height(planet, 5, 5), expected, "the base shows")
		expect_error(causes[file])
		planets.map(func(planet): planet.free())


func test_properties_set_one_by_one_give_no_error():
	make_camera(Vector3(0, 0, 3 * RADIUS))
	var builder := _builder("user://nowhere.png")
	var planet := _planet(builder)
	builder.heightmap_file = _flat_png("high.png", Color8(200, 0, 0))
	builder.encoding = CelestialHeightmapBuilder.ENCODING_TERRARIUM
	check(planet.settle(60_000), "it settles")
	check_near(_height(planet, 5, 5), 200 * 256 - 32768, 1e-3, "the height")


func test_edits_do_not_read_the_file_again_but_reload_does():
	var builder := _builder(_flat_png("gone.png", Color.WHITE))
	var planet := _planet(builder)
	check_near(_height(planet, 24, 14), 100.0, 1e-3, "at first")
	DirAccess.remove_absolute(builder.heightmap_file)
	builder.max_height = 50.0
	builder.exaggeration = 3.0
	builder.region = SQUARE
	check_near(_height(_planet(builder), 24, 14), 150.0, 1e-3, "from memory, on another planet")
	_flat_png("gone.png", Color.BLACK)
	builder.reload()
	check_near(_height(planet, 24, 14), 0.0, 1e-3, "read again")


func test_heights_that_do_not_fit_the_planet_give_one_warning():
	make_camera()
	for height in [-2000.0, 10_000.0]:
		var builder := _builder(_flat_png("white.png", Color.WHITE), {"max_height": height})
		var planet := make_planet({"builder": builder, "screen_error": 0.5, "cell_size": 100.0})
		check(planet.settle(60_000), "the terrain settles")
		var warnings := planet.get_warnings()
		check(warnings.size() == 1 and "clamped to between -990 and 9000 m" in warnings[0], str(warnings))
		builder.exaggeration = 0.1
		check(planet.settle(60_000) and planet.get_warnings().is_empty(), "none once they fit")


func test_bad_values_are_refused():
	var builder := _builder("")
	var outer := _builder("", {"base": builder})
	for refused in [
		["exaggeration", NAN], ["encoding", 7], ["region", Rect2(0, 80, 10, 20)], ["base", builder], ["base", outer]
	]:
		var before: Variant = builder.get(refused[0])
		builder.set(refused[0], refused[1])
		expect_error("CelestialHeightmapBuilder." + refused[0])
		check_eq(builder.get(refused[0]), before, refused[0])


func test_the_example_is_an_island_on_its_base_and_follows_it():
	var builder: CelestialHeightmapBuilder = load(EXAMPLE).duplicate(true)
	var planet := make_planet({"builder": builder})
	var bare := make_planet({"builder": builder.base})
	check(_height(planet, 0, 0) > 20.0, "the island")
	builder.base.seed += 1
	check_eq(_height(planet, 0, 120), _height(bare, 0, 120), "the base")
