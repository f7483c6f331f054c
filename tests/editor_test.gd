@tool
extends "res://tests/support/planet_suite.gd"
## A planet in the real editor.

const RUNS = ["editor"]
const SCENE = "res://edited.tscn"


func _open_with_planet() -> Celestial:
	if not EditorInterface.get_edited_scene_root() or EditorInterface.get_edited_scene_root().scene_file_path != SCENE:
		var scene := PackedScene.new()
		var empty := Node3D.new()
		empty.name = "Edited"
		scene.pack(empty)
		empty.free()
		ResourceSaver.save(scene, SCENE)
		EditorInterface.open_scene_from_path(SCENE)
		EditorInterface.set_main_screen_editor("3D")
		await frames(5)
	var planet := make_planet()
	planet.reparent(EditorInterface.get_edited_scene_root())
	planet.owner = EditorInterface.get_edited_scene_root()
	return planet


func test_a_new_planet_is_seen_from_orbit_and_follows_the_editors_camera():
	var planet := await _open_with_planet()
	var viewport := EditorInterface.get_editor_viewport_3d()
	EditorInterface.edit_node(planet)
	await wait_until_settled(planet)
	await picture()
	check(planet.altitude_at(viewport.get_camera_3d().global_position) > 500.0, "the camera is in orbit")
	var from_orbit := planet.get_stats()
	check(from_orbit.chunks > 6, "chunks are drawn: %s" % from_orbit)
	var image := viewport.get_texture().get_image()
	planet.builder.seed = 3
	await wait_until_settled(planet)
	await frames(2)
	check(difference(image, viewport.get_texture().get_image()) > 3.0, "an edit redraws the idle editor")
	planet.position = viewport.get_camera_3d().global_position * 0.5
	check(planet.settle(60_000), "the terrain settles")
	check(planet.get_stats().depths.size() > from_orbit.depths.size(), "nearer is finer")
	EditorInterface.get_selection().clear()
	EditorInterface.inspect_object(null)


func test_the_sea_and_sky_follow_edits_and_let_the_editor_rest():
	var planet := await _open_with_planet()
	planet.water = CelestialWater.new()
	planet.atmosphere = CelestialAtmosphere.new()
	EditorInterface.edit_node(planet)
	var viewport := EditorInterface.get_editor_viewport_3d()
	await wait_until_settled(planet)
	await picture()
	var image := viewport.get_texture().get_image()
	planet.atmosphere.cloud_cover = 1.0
	await frames(4)
	check(difference(image, viewport.get_texture().get_image()) > 3.0, "an edit redraws the idle editor")
	var drawn := Engine.get_frames_drawn()
	await frames(20)
	check(Engine.get_frames_drawn() - drawn < 10, "the waves do not keep it drawing")
	EditorInterface.get_selection().clear()
	EditorInterface.inspect_object(null)


func test_only_settings_are_saved():
	var planet := await _open_with_planet()
	check(planet.settle(60_000), "the terrain settles")
	var scene := PackedScene.new()
	scene.pack(planet.owner)
	ResourceSaver.save(scene, "res://saved.tscn")
	var text := FileAccess.get_file_as_string("res://saved.tscn")
	check(text.length() < 500 and "CelestialNoiseBuilder" in text, text)
	check_eq(planet.get_child_count(true), 0, "children")


func test_edits_are_saved_with_the_scene_and_can_be_undone_after_reopening():
	var planet := await _open_with_planet()
	planet.dig(planet.ground_position(CORNER), 100.0)
	await wait_until_settled(planet)
	EditorInterface.save_scene_as(SCENE, false)
	var saved: PackedScene = ResourceLoader.load(SCENE, "", ResourceLoader.CACHE_MODE_IGNORE)
	var edits: CelestialEdits = add(saved.instantiate()).get_child(-1).edits
	check(edits.size() == 1 and edits.content_hash() == planet.edits.content_hash(), "the saved edits")
	check(edits.undo(), "in the editor, undo goes past the baseline")


func test_warnings_name_the_remedy():
	var planet := await _open_with_planet()
	var warnings := func(): return "\n".join(planet.get_warnings())
	check_eq(warnings.call(), "", "a new planet's warnings")
	planet.scale = Vector3.ONE * 2
	planet.builder = null
	planet.max_depth = 2
	planet.vram_budget_gib = 0.0
	planet.material = CanvasItemMaterial.new()
	for remedy in ["Reset the scale", "Assign a new", "Raise either", "Raise it", "must be a StandardMaterial3D"]:
		check(remedy in warnings.call(), remedy)
	planet.material = null


func test_every_class_has_an_icon_and_grouped_properties():
	for type in ["Celestial", "CelestialNoiseBuilder", "CelestialWater", "CelestialAtmosphere", "CelestialTextureLayer"]:
		var properties := ClassDB.class_get_property_list(type, true)
		check(properties.any(func(info): return info.usage & PROPERTY_USAGE_GROUP), "groups in " + type)
		for info in properties:
			check(info.type != TYPE_FLOAT or info.hint == PROPERTY_HINT_RANGE, "a range for " + info.name)
	var extension := ConfigFile.new()
	extension.load("res://addons/celestial/celestial.gdextension")
	for type in extension.get_section_keys("icons"):
		check(load(extension.get_value("icons", type)) is Texture2D, "an icon for " + type)


func test_a_script_needs_tool_and_is_live_when_saved():
	var planet := await _open_with_planet()
	var source := "extends CelestialBuilder\nfunc _height(dirs):\n\treturn PackedFloat32Array(Array(dirs).map(level))\n"
	var script := GDScript.new()
	script.source_code = source + "func level(_dir): return 3.0"
	script.reload()
	var builder := CelestialBuilder.new()
	builder.set_script(script)
	planet.builder = builder
	planet.screen_error = 0.2
	await wait_until_settled(planet)
	expect_error("Put `@tool`")
	check("@tool" in planet.get_warnings()[0], "a configuration warning")
	script = GDScript.new()
	script.source_code = "@tool\n" + source + "func level(_dir): return 3.0"
	script.reload()
	builder.set_script(script)
	await wait_until_settled(planet)
	check_near(planet.ground_radius_at(Vector3.UP), 1003.0, 0.01, "a tool script")
	var baked: int = planet.get_stats().baked
	script.source_code = script.source_code.replace("3.0", "4.0")
	script.take_over_path("res://edited_builder.gd")
	ResourceSaver.save(script, "res://edited_builder.gd")
	await wait_until_settled(planet)
	check(planet.get_stats().baked > baked, "saving rebakes")
	check_near(planet.ground_radius_at(Vector3.UP), 1004.0, 0.01, "the saved script")


func test_a_volumes_button_bakes_a_plain_mesh_that_can_be_undone():
	(await _open_with_planet()).free()
	var root := EditorInterface.get_edited_scene_root()
	var volume: CelestialVolume = add(CelestialVolume.new())
	volume.name = "Rock"
	volume.field = CelestialShapeField.new()
	volume.bounds = AABB(Vector3.ZERO, Vector3.ZERO).grow(12)
	volume.position.x = 20
	volume.reparent(root)
	volume.owner = root
	volume.bake_button.call()
	await frames(2)
	var baked: MeshInstance3D = root.get_node_or_null("RockMesh")
	if not check(baked and baked.owner == root and not volume.visible, "a mesh takes its place"):
		return
	check_near(baked.mesh.get_aabb().size, Vector3.ONE * 16, 0.2, "its size")
	check_eq(baked.position, volume.position, "its place")
	var history := EditorInterface.get_editor_undo_redo()
	history.get_history_undo_redo(history.get_object_history_id(root)).undo()
	check(volume.visible and not root.has_node("RockMesh"), "undone")
	history.clear_history()
