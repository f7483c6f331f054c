extends "res://tests/harness/suite.gd"
## Each directory under fixtures/released holds a scene and a save that a release wrote, and the values that it read
## back from them. The files never change.

const RUNS = ["headless"]
const RELEASES_DIRECTORY = "res://tests/fixtures/released"
const SCENE_FILE := "scene.tscn"
const EDITS_FILE := "ground.edits"
const EXPECTED_FILE := "expected.json"
## In meters.
const DISTANCE_TOLERANCE := 0.01
const SCATTER_QUERY_RADIUS := 6.0
const REMOVED_ID := "831341650675828054"

var directory := ""


func test_scene_and_save_of_format_version_1_give_the_recorded_values():
	directory = RELEASES_DIRECTORY.path_join("271ea3e")
	var expected: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(directory.path_join(EXPECTED_FILE)))
	var scene := instantiate_scene()
	_compare("properties", expected.properties, read_properties(scene, expected.properties))
	var terrains := add_terrains(scene)
	for key: String in expected.terrains:
		var samples: Array = expected.terrains[key].samples
		var points := samples.map(func(sample: Dictionary) -> Vector3: return str_to_var(sample.point))
		_compare(key, expected.terrains[key], measure(terrains.get(key), points))
	_compare("removed_instance", true, is_instance_removed(terrains.default_radius_1000, terrains.saved_edits))
	_compare("layout", expected.layout, measure_layout(scene))


func instantiate_scene() -> Node:
	var path := directory.path_join(SCENE_FILE)
	var packed: PackedScene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	return packed.instantiate() if packed else null


## Adds the scene and the planets that are made in code to the tree. Returns every terrain by name.
func add_terrains(scene: Node) -> Dictionary[String, Node3D]:
	# The scene stores bare file names, so that the fixtures can be in any directory.
	var heightmap: Resource = scene.get_node("HeightmapPlanet").builder
	heightmap.heightmap_file = directory.path_join(heightmap.heightmap_file)
	var model: Resource = scene.get_node("Volume").field.operands.back()
	model.file = directory.path_join(model.file)
	add(scene)

	var terrains: Dictionary[String, Node3D] = {
		"default_radius_1000": add_default_planet(1000.0),
		"default_radius_6371000": add_default_planet(6_371_000.0),
		"saved_edits": add_default_planet(1000.0),
	}
	check_eq(terrains.saved_edits.edits.load_from_file(directory.path_join(EDITS_FILE)), OK, "loading the save")
	for node_name: String in ["NoisePlanet", "HeightmapPlanet", "ScriptPlanet", "Volume"]:
		terrains[node_name] = scene.get_node(node_name)
	return terrains


## Its scatter layer has no height or slope limit, at which machines may disagree.
func add_default_planet(radius: float) -> Celestial:
	var layer := CelestialScatterLayer.new()
	layer.mesh = BoxMesh.new()
	layer.density = 0.02
	layer.min_height = -100_000.0
	layer.max_slope = 90.0
	var planet := Celestial.new()
	planet.radius = radius
	planet.scatter_layers = [layer]
	return add(planet)


func measure(terrain: Node3D, points: Array) -> Dictionary:
	if terrain == null:
		return {}
	var samples: Array[Dictionary] = []
	for point: Vector3 in points:
		var sample := {
			"point": var_to_str(point),
			"distance_at": terrain.distance_at(point),
			"material_at": terrain.material_at(point),
		}
		if terrain is Celestial:
			# The recorded radii exclude edits.
			sample.ground_radius_at = terrain.ground_radius_at(point - terrain.global_position)
			sample.scatter_ids = get_scatter_ids(terrain, point, SCATTER_QUERY_RADIUS)
		samples.append(sample)
	return {"content_hash": terrain.edits.content_hash(), "edit_count": terrain.edits.size(), "samples": samples}


## Returns one string, since JSON rounds 63-bit integers.
func get_scatter_ids(planet: Celestial, point: Vector3, radius: float) -> String:
	var ids := PackedStringArray()
	if not planet.scatter_layers.is_empty():
		for instance: Dictionary in planet.get_scatter_instances(0, point, radius):
			ids.append(str(instance.id))
	ids.sort()
	return " ".join(ids)


## The save removes the instance with REMOVED_ID, which stands on the unedited planet.
func is_instance_removed(unedited: Celestial, edited: Celestial) -> bool:
	var point := unedited.surface_transform(20.0, 90.0).origin
	var was_standing := REMOVED_ID in get_scatter_ids(unedited, point, 30.0)
	return was_standing and REMOVED_ID not in get_scatter_ids(edited, point, 30.0)


func measure_layout(scene: Node) -> Dictionary:
	var pin: Node3D = scene.get_node("NoisePlanet/Pin")
	var world: CelestialTileWorld = scene.get_node("TileWorld")
	var layout := {"pin_x": pin.global_position.x, "pin_y": pin.global_position.y, "pin_z": pin.global_position.z}
	for cell: Vector2i in [Vector2i(0, 0), Vector2i(1, 1), Vector2i(3, 3)]:
		layout["shape_at%s" % cell] = str(world.shape_at(cell))
		layout["height_at%s" % cell] = world.height_at(cell)
	return layout


## Reads the properties that the keys of `expected` name, as in "NoisePlanet:builder:seed".
func read_properties(scene: Node, expected: Dictionary) -> Dictionary:
	var properties := {}
	for path: String in expected:
		var names := path.split(":")
		var value: Variant = scene.get_node_or_null(names[0])
		for property: String in names.slice(1):
			if value is Array:
				value = value[int(property)] if int(property) < value.size() else null
			elif value is Object:
				value = value.get(property)
		properties[path] = describe(value)
	return properties


func describe(value: Variant) -> String:
	return value.get_class() if value is Object else var_to_str(value)


func _compare(path: String, expected: Variant, actual: Variant) -> void:
	if expected is Dictionary and actual is Dictionary:
		for key: String in expected:
			_compare("%s/%s" % [path, key], expected[key], actual.get(key))
	elif expected is Array and actual is Array and expected.size() == actual.size():
		for index: int in expected.size():
			_compare("%s/%d" % [path, index], expected[index], actual[index])
	else:
		# Instances on edited ground may move or be added: only those of unedited planets must be identical.
		var is_exempt := path.ends_with("scatter_ids") and path.get_slice("/", 0) in ["saved_edits", "NoisePlanet"]
		var message := "%s: expected %s, got %s" % [path, str(expected).left(200), str(actual).left(200)]
		check(is_exempt or _is_match(expected, actual), message)


func _is_match(expected: Variant, actual: Variant) -> bool:
	if expected is float and (actual is float or actual is int):
		return absf(expected - actual) <= DISTANCE_TOLERANCE
	return typeof(expected) == typeof(actual) and expected == actual
