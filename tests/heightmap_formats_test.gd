extends "res://tests/support/planet_suite.gd"
## Units, sidecars, byte order and RGB encodings of elevation files, through the script API.

const RUNS: Array[String] = ["headless"]
const SIDE: int = 32
const REGION: Rect2 = Rect2(10, 40, 8, 8)
const WORLD_FILE: String = "0.25\n0\n0\n-0.25\n10.125\n47.875\n"
const TOLERANCE: float = 0.05
const TIMEOUT_MS: int = 60_000
const TIFF_ASCII: int = 2
const TIFF_SHORT: int = 3
const TIFF_DOUBLE: int = 12
const VERTICAL_CRS_KEY: int = 4096

var _directory: DirAccess = DirAccess.create_temp("heightmap_formats")


func _write_file(file_name: String, bytes: PackedByteArray) -> String:
	var path: String = _directory.get_current_dir().path_join(file_name)
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)
	return path


func _encode_shorts(values: Array, is_big_endian: bool = false) -> PackedByteArray:
	var buffer := StreamPeerBuffer.new()
	buffer.big_endian = is_big_endian
	for value: int in values:
		buffer.put_u16(value)
	return buffer.data_array


## A slope. The sample at latitude 43.875 and longitude 14.125 is 1,480.
func _generate_samples() -> Array:
	return range(SIDE * SIDE).map(func(index: int) -> int: return 1000 + 23 * (index % SIDE) + 7 * (index >> 5))


## A signed 16-bit TIFF. [param extra_tags] maps a tag's number to its type and its bytes.
func _encode_tiff(samples: Array, extra_tags: Dictionary[int, Array] = {}) -> PackedByteArray:
	var data: PackedByteArray = _encode_shorts(samples)
	var tags: Dictionary[int, Array] = extra_tags.duplicate()
	var shorts: Dictionary[int, int] = {256: SIDE, 257: SIDE, 258: 16, 262: 1, 273: 8, 279: data.size(), 339: 2}
	for tag: int in shorts:
		tags[tag] = [TIFF_SHORT, _encode_shorts([shorts[tag]])]
	tags.sort()
	var entries: Array[int] = [tags.size()]
	for tag: int in tags:
		var type: int = tags[tag][0]
		var bytes: PackedByteArray = tags[tag][1]
		var count: int = bytes.size() / {TIFF_ASCII: 1, TIFF_SHORT: 2, TIFF_DOUBLE: 8}[type]
		var is_inline: bool = bytes.size() == 2
		entries.append_array([tag, type, count, 0, bytes.decode_u16(0) if is_inline else 8 + data.size(), 0])
		if not is_inline:
			data.append_array(bytes)
	return _encode_shorts([0x4949, 42, 8 + data.size(), 0]) + data + _encode_shorts(entries + [0, 0])


func _write_geotiff(file_name: String, vertical_crs: int, z_scale: float = 1.0, z_offset: float = 0.0) -> String:
	var tags: Dictionary[int, Array] = {
		33550: [TIFF_DOUBLE, PackedFloat64Array([0.25, 0.25, z_scale]).to_byte_array()],
		33922: [TIFF_DOUBLE, PackedFloat64Array([0, 0, 0, 10, 48, z_offset]).to_byte_array()],
		34735: [TIFF_SHORT, _encode_shorts([1, 1, 1, 2, 1024, 0, 1, 2, VERTICAL_CRS_KEY, 0, 1, vertical_crs])],
	}
	return _write_file(file_name, _encode_tiff(_generate_samples(), tags))


func _create_planet(path: String, properties: Dictionary[String, Variant] = {}) -> Celestial:
	var builder := CelestialHeightmapBuilder.new()
	builder.heightmap_file = path
	for property: String in properties:
		builder.set(property, properties[property])
	return make_planet({"radius": 100_000.0, "builder": builder})


func _get_height(planet: Celestial, latitude: float = 43.875, longitude: float = 14.125) -> float:
	return planet.ground_radius_at(planet.direction_at(latitude, longitude)) - planet.radius


func _assert_height(planet: Celestial, expected: float, message: String) -> void:
	check_near(_get_height(planet), expected, TOLERANCE, message)
	check_eq(planet.get_warnings(), PackedStringArray(), message + ": warnings")


## Checks that one message with [param text] is logged, and that the planet lists it.
func _assert_diagnostic(planet: Celestial, text: String) -> void:
	_get_height(planet)
	var warnings: PackedStringArray = planet.get_warnings()
	check(warnings.size() == 1 and text in warnings[0], "expected %s in %s" % [text, warnings])
	expect_error(text)


func test_vertical_crs_converts_feet_depths_and_scale() -> void:
	_assert_height(_create_planet(_write_geotiff("feet.tif", 8228)), 1480 * 0.3048, "feet")
	_assert_height(_create_planet(_write_geotiff("depth.tif", 5715)), -1480.0, "depth")
	_assert_height(_create_planet(_write_geotiff("scaled.tif", 3855, 0.1, -50.0)), 98.0, "scale and offset")
	_assert_height(_create_planet(_write_geotiff("radii.tif", 3855, 0.5, 1_737_400.0)), 740.0, "radii")


func test_unknown_vertical_crs_warns_once_until_unit_is_set() -> void:
	make_camera(Vector3(0, 0, 300_000))
	var planet: Celestial = _create_planet(_write_geotiff("unknown.tif", 12345))
	var other_planet: Celestial = make_planet({"radius": 100_000.0, "builder": planet.builder})
	check(planet.settle(TIMEOUT_MS) and other_planet.settle(TIMEOUT_MS), "both planets settle")
	planet.builder.exaggeration = 2.0
	check_near(_get_height(planet), 2960.0, TOLERANCE, "meters are assumed")
	_assert_diagnostic(planet, "EPSG:12345")
	planet.builder.meters_per_unit = -0.25
	_assert_height(planet, -740.0, "with meters_per_unit")


func test_world_file_locates_image() -> void:
	_write_file("located.tfw", WORLD_FILE.to_utf8_buffer())
	var planet: Celestial = _create_planet(_write_file("located.tif", _encode_tiff(_generate_samples())))
	_assert_height(planet, 1480.0, "inside")
	check_near(_get_height(planet, -30.0, -100.0), 0.0, TOLERANCE, "outside")


func test_projected_world_file_is_an_error_until_region_is_set() -> void:
	_write_file("utm.tfw", "30\n0\n0\n-30\n600015\n4999985\n".to_utf8_buffer())
	var planet: Celestial = _create_planet(_write_file("utm.tif", _encode_tiff(_generate_samples())))
	_assert_diagnostic(planet, "may be projected")
	planet.builder.region = REGION
	_assert_height(planet, 1480.0, "with a region")


func test_new_sidecars_apply_after_next_edit() -> void:
	var planet: Celestial = _create_planet(_write_geotiff("edited.tif", 3855))
	_assert_height(planet, 1480.0, "without sidecars")
	var xml: String = '<PAMDataset><PAMRasterBand band="1"><UnitType>cm</UnitType></PAMRasterBand></PAMDataset>'
	_write_file("edited.tif.aux.xml", xml.to_utf8_buffer())
	planet.builder.exaggeration = 2.0
	_assert_height(planet, 29.6, "with an .aux.xml")
	var mask: Array = range(SIDE * SIDE).map(func(index: int) -> int: return int(index < 4 * SIDE))
	_write_file("edited.tif.msk", _encode_tiff(mask))
	planet.builder.reload()
	_assert_height(planet, 0.0, "masked")
	check_near(_get_height(planet, 47.875, 10.125), 20.0, TOLERANCE, "not masked")


func test_byte_order_is_detected_and_can_be_overridden() -> void:
	var path: String = _write_file("mac.r16", _encode_shorts(_generate_samples(), true))
	var planet: Celestial = _create_planet(path, {"region": REGION, "max_height": 65.535})
	_assert_height(planet, 1.48, "detected")
	planet.builder.byte_order = CelestialHeightmapBuilder.BYTE_ORDER_LITTLE_ENDIAN
	_assert_height(planet, 0xC805 / 1000.0, "0x05C8 with its bytes swapped")
	planet.builder.byte_order = CelestialHeightmapBuilder.BYTE_ORDER_BIG_ENDIAN
	_assert_height(planet, 1.48, "big-endian")


func test_gsi_tile_is_detected_or_warns_until_encoding_is_set() -> void:
	var image := Image.create_empty(SIDE, SIDE, false, Image.FORMAT_RGB8)
	image.fill(Color8(0, 200, 50))
	var planet: Celestial = _create_planet(_write_file("inland.png", image.save_png_to_buffer()), {"region": REGION})
	_assert_diagnostic(planet, "may be a GSI tile")
	planet.builder.encoding = CelestialHeightmapBuilder.ENCODING_GSI
	_assert_height(planet, 512.5, "with ENCODING_GSI")

	image.fill_rect(Rect2i(0, 0, 4, SIDE), Color8(128, 0, 0))
	image.fill_rect(Rect2i(4, 0, 4, SIDE), Color8(255, 255, 6))
	planet = _create_planet(_write_file("coast.png", image.save_png_to_buffer()), {"region": REGION})
	_assert_height(planet, 512.5, "detected")
	check_near(_get_height(planet, 44.0, 10.5), 0.0, TOLERANCE, "no data")
	check_near(_get_height(planet, 44.0, 11.5), -2.5, TOLERANCE, "below sea level")


func test_invalid_property_values_are_rejected() -> void:
	var builder := CelestialHeightmapBuilder.new()
	var invalid_values: Dictionary[String, Variant] = {"byte_order": 3, "encoding": 4, "meters_per_unit": NAN}
	for property: String in invalid_values:
		builder.set(property, invalid_values[property])
		expect_error("CelestialHeightmapBuilder." + property)
		check(builder.get(property) == 0, property + " keeps its default")
