extends "res://tests/support/dig_suite.gd"
## Edits in bytes, files and scenes.

const RUNS = ["headless"]


func _dug_ball() -> Celestial:
	var planet := make_ball()
	planet.dig(Vector3.ZERO, 2.0)
	planet.fill(Vector3(10, 0, 0), 3.0, 2)
	return planet


func test_a_save_holds_queued_edits_and_loads_into_another_planet():
	var planet := _dug_ball()
	var path := scratch_path("ground.edits")
	check_eq(planet.edits.save_to_file(path), OK, "saving")
	check_eq(FileAccess.get_file_as_bytes(path), planet.edits.to_bytes(), "the file")
	var other := make_ball()
	listen(other.edits)
	other.dig(Vector3.ZERO, 9.0)
	check_eq(other.edits.load_from_file(path), OK, "loading")
	DirAccess.remove_absolute(path)
	await wait_until_settled(other)
	check(other.edits.content_hash() == planet.edits.content_hash() and verdicts == [-1], "the same edits")
	check_near(floor_at(other, 0.0), -2.0, 0.02, "the pit")
	check_eq(other.material_at(Vector3(10, 1, 0)), 2, "the heap")
	check(other.edits.undo() and other.edits.size() == 1, "loaded edits can be undone")


func test_the_version_1_fixture_loads():
	var planet := make_ball()
	check_eq(planet.edits.load_from_file("res://tests/fixtures/version_1.edits"), OK, "loading")
	check_eq(planet.edits.content_hash(), "f5c8b2d659af5fc7b10025f1071aa055", "its hash")
	check_near(floor_at(planet, 3.0, -0.5), -2.94, 0.05, "its trench")
	check_eq(planet.material_at(Vector3(10, 1, 0)), 3, "its block")


func test_bad_saves_are_refused_with_the_cause_and_change_nothing():
	var planet := _dug_ball()
	var good := planet.edits.to_bytes()
	var before := planet.edits.content_hash()
	listen(planet.edits)
	var queued := planet.dig(Vector3.ZERO, 1.0)
	var cases := {
		"cut short": good.slice(0, -1),
		"cut short, at 0": PackedByteArray(),
		"not a save": "[gd_scene format=3]".to_utf8_buffer(),
		"follow its end": good + PackedByteArray([0]),
	}
	for patch in [["checksum", 26, 12345], ["newer", 8, 2], ["larger than the limit", 12, 0xffffffff]]:
		cases[patch[0]] = good.duplicate()
		cases[patch[0]].encode_u32(patch[1], patch[2])
	var path := scratch_path("bad.edits")
	for cause in cases:
		check(planet.edits.from_bytes(cases[cause]) != OK, cause)
		expect_error(cause)
		var file := FileAccess.open(path, FileAccess.WRITE)
		file.store_buffer(cases[cause])
		file.close()
		check(planet.edits.load_from_file(path) != OK, cause)
		expect_error(cause)
	DirAccess.remove_absolute(path)
	check_eq(planet.edits.load_from_file(path), ERR_FILE_NOT_FOUND, "a missing file")
	expect_error("does not exist")
	check_eq(planet.edits.content_hash(), before, "the edits")
	check_eq(planet.edits.save_to_file(path.path_join("no/folder")), ERR_FILE_BAD_PATH, "a missing folder")
	expect_error("cannot write")
	await frames(1)
	check_eq(verdicts[-1], queued, "what was queued still applies")


func test_a_scene_keeps_its_edits_briefly_and_each_instance_has_its_own():
	var planet := make_planet()
	for step in 1000:
		planet.dig(planet.ground_position(planet.direction_at(sin(step / 40.0), step / 20.0)), 2.0)
	var scene := PackedScene.new()
	scene.pack(planet)
	var path := scratch_path("dug.tscn")
	ResourceSaver.save(scene, path)
	var text := FileAccess.get_file_as_string(path)
	check(text.length() < 11_000 and text.count("\n") < 25, "%d characters" % text.length())
	scene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	DirAccess.remove_absolute(path)
	var copies: Array[Celestial] = [add(scene.instantiate()), add(scene.instantiate()), add(planet.duplicate())]
	for index in 3:
		check_eq(copies[index].edits.content_hash(), planet.edits.content_hash(), "copy %d" % index)
		check(not copies[index].edits.undo(), "the scene's edits are the baseline")
		copies[index].dig(Vector3(0, 1000, 0), 2.0)
		await frames(1)
		check_eq(copies[index].edits.size(), 1001, "only its own dig")
	copies[0].edits.reset()
	check(copies[0].edits.size() == 1000 and planet.edits.size() == 1000, "reset returns to the scene's edits")


func test_stored_edits_that_cannot_be_read_are_not_lost():
	var newer := _dug_ball().edits.to_bytes()
	newer.encode_u32(8, 2)
	var edits := CelestialEdits.new()
	edits.data = newer
	expect_error("newer")
	check(edits.size() == 0 and edits.data == newer, "they are stored again")


func test_edits_are_never_null_and_can_be_shared_on_purpose():
	var planet := _dug_ball()
	var other := make_ball()
	other.edits = planet.edits
	await frames(1)
	check_near(floor_at(other, 0.0), -2.0, 0.02, "the shared pit")
	planet.edits = null
	check(planet.edits.size() == 0 and other.edits.size() == 2, "null gives new edits")
	check_near(floor_at(planet, 0.0), 0.0, 0.02, "no pit")


func test_save_and_load_resolve_a_path_with_backslashes_alike():
	var planet := _dug_ball()
	var directory := scratch_path("saves")
	DirAccess.make_dir_recursive_absolute(directory)
	var user_file := "celestial_%d.edits" % OS.get_process_id()
	for path in [directory + "\\slot.edits", (directory + "/other.edits").replace("/", "\\"), "user:\\\\" + user_file]:
		var edits := CelestialEdits.new()
		check_eq(planet.edits.save_to_file(path), OK, "saving to " + path)
		check_eq(edits.load_from_file(path), OK, "loading from " + path)
		check_eq(edits.content_hash(), planet.edits.content_hash(), "the loaded edits")
		check_eq(DirAccess.remove_absolute(path.replace("\\", "/")), OK, "removing the file")
	DirAccess.remove_absolute(directory)
