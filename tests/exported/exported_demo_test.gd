extends "res://tests/support/planet_suite.gd"
## Runs inside the exported demo: as a dedicated server when headless, and else as a game.
## Each kind of file that must reach a player has a test here.

const Menu = preload("res://demo/menu/menu.gd")
const RUNS = ["headless", "forward_plus"]
const LEVEL = "res://tests/exported/level.tscn"
## The edits that the level was saved with are those of the fixture.
const EDITS_HASH = "f5c8b2d659af5fc7b10025f1071aa055"


## A demo's planet, without the rest of its scene.
func _planet_of(path: String) -> Celestial:
	var scene: Node = load(path).instantiate()
	var planet := make_planet({"builder": scene.get_node("Planet").builder, "screen_error": 0.2})
	scene.free()
	return planet


func _height_at(planet: Celestial, latitude: float, longitude: float) -> float:
	return planet.ground_radius_at(planet.direction_at(latitude, longitude)) - planet.radius


## The shape and height of each cell of the demo's town, and its solid triangles.
func _survey_of(town: Node2D) -> Array:
	var world := CelestialTileWorld.new()
	world.source = add(town)
	add(world)
	var cells := Array(town.get_node("Ground").get_used_cells())
	var faces := world.get_faces(AABB(Vector3.ONE * -1e4, Vector3.ONE * 2e4))
	return [cells.map(world.shape_at), cells.map(world.height_at), faces]


func test_it_is_the_kind_of_export_that_was_asked_for():
	check(OS.has_feature("template"), "it is an export")
	check_eq(OS.has_feature("dedicated_server"), run == "headless", "it is a server")
	check_eq(RenderingServer.get_rendering_device() == null, run == "headless", "it has no device")
	var icon: Texture2D = load("res://addons/celestial/icons/pin.svg")
	check_eq(icon is PlaceholderTexture2D, run == "headless", "other textures are stripped")


func test_the_menu_leads_to_a_demo_and_back():
	RenderingServer.render_loop_enabled = false
	var buttons := get_tree().current_scene.find_children("*", "Button", true, false)
	check_eq(buttons.size(), Menu.find_demos().size(), "buttons")
	buttons.filter(func(button): return button.text == "Planet")[0].pressed.emit()
	await get_tree().scene_changed
	check_eq(get_tree().current_scene.scene_file_path, "res://demo/planet.tscn", "the scene")
	var key := InputEventKey.new()
	key.keycode = KEY_F1
	key.pressed = true
	Input.parse_input_event(key)
	await frames(4)
	check_eq(get_tree().current_scene.scene_file_path, "res://demo/menu.tscn", "the scene after F1")
	get_tree().unload_current_scene()
	RenderingServer.render_loop_enabled = true


func test_every_demo_has_a_camera_and_says_how_it_is_used():
	var demos := Menu.find_demos()
	check("res://demo/earth.tscn" in demos and "res://demo/builders/terrarium.tscn" in demos, str(demos))
	for path in demos:
		var scene: Node = load(path).instantiate()
		for type in ["Camera3D", "Label"]:
			check(scene.find_children("*", type, true, false), "%s has a %s" % [path, type])
		scene.free()


func test_a_heightmap_arrives():
	var earth := _planet_of("res://demo/earth.tscn")
	check(_height_at(earth, 33.0, 88.0) > 8.0, "Tibet is high")
	check(_height_at(earth, 30.0, 170.0) < -8.0, "the Pacific is deep")
	if run != "headless":
		make_camera()
		check(not is_magenta(centre_of(await settled_picture(earth))), "it is drawn")


func test_a_shader_source_arrives():
	var builder: CelestialShaderBuilder = load("res://addons/celestial/examples/shader/craters.tres")
	check_eq(builder.get_parameter("sizes"), 7, "a uniform's default")
	if run != "headless":
		var radii := Array(make_planet({"builder": builder}).ground_radii_at(random_directions(50)))
		check(radii.max() - radii.min() > 5.0, "the moon has relief")


func test_a_script_builder_arrives():
	var radii := Array(_planet_of("res://demo/builders/script.tscn").ground_radii_at(random_directions(50)))
	check(radii.max() - radii.min() > 5.0, "the mesas have relief")


func test_a_thread_safe_script_is_copied_for_workers_and_may_be_reloaded():
	make_camera()
	RenderingServer.render_loop_enabled = false
	var planet := _planet_of("res://demo/builders/script.tscn")
	for step in 40:
		hover(planet, planet.direction_at(step, step), 2.0)
		await frames(1)
		planet.builder.get_script().reload(true)
	var thread := Thread.new()
	thread.start(planet.ground_radius_at.bind(Vector3.UP))
	check_eq(thread.wait_to_finish(), planet.ground_radius_at(Vector3.UP), "the radius on a thread")
	check(planet.builder.thread_safe and planet.get_warnings().is_empty(), "it runs on workers")
	RenderingServer.render_loop_enabled = true


func test_saving_over_a_packed_file_is_refused():
	check_eq(CelestialEdits.new().save_to_file("res://tests/fixtures/version_1.edits"), ERR_FILE_NO_PERMISSION, "saving")
	expect_error("is packed into the game")


func test_a_magicavoxel_file_arrives():
	var field: CelestialVoxField = add(load(LEVEL).instantiate()).get_node("Volume").field
	check_eq(field.get_bounds().size, Vector3(3, 1, 2), "the model's size")


func test_the_edits_in_a_scene_arrive():
	check_eq(add(load(LEVEL).instantiate()).get_node("Volume").edits.content_hash(), EDITS_HASH, "their hash")


func test_a_file_of_edits_arrives():
	var edits := CelestialEdits.new()
	check_eq(edits.load_from_file("res://tests/fixtures/version_1.edits"), OK, "it loads")
	check_eq(edits.content_hash(), EDITS_HASH, "its hash")


func test_the_pictures_that_shape_a_planet_and_its_scatter_arrive():
	var planet: Celestial = add(load(LEVEL).instantiate()).get_node("Planet")
	await frames(2)
	check_near(_height_at(planet, 90.0, 0.0), 10.0, 0.01, "the height of a white stamp")
	check(planet.scatter_layers[0].mask.get_image() != null, "a mask has pixels")
	check(_planet_of("res://demo/earth.tscn").builder.color_map.get_image() != null, "a colour map has pixels")


func test_tile_art_gives_the_shapes_that_it_gives_in_the_editor():
	RenderingServer.render_loop_enabled = false
	var scene: PackedScene = load("res://demo/tile_world/millbrook.tscn")
	var exported := _survey_of(scene.instantiate())
	# The PNG itself is exported too, since this script names both it and CelestialVoxField.
	var art := Image.new()
	art.load_png_from_buffer(FileAccess.get_file_as_bytes("res://demo/tile_world/atlas.png"))
	var town: Node2D = scene.instantiate()
	var tiles: TileSet = town.get_child(0).tile_set.duplicate(true)
	tiles.get_source(0).texture = ImageTexture.create_from_image(art)
	for layer in town.get_children():
		layer.tile_set = tiles
	var original := _survey_of(town)
	check(&"volume" in original[0] and &"tree" in original[0], "the town has houses and trees")
	for part in 3:
		check(exported[part] == original[part], ["shapes", "heights", "triangles"][part])
	RenderingServer.render_loop_enabled = true
