extends "res://tests/support/planet_suite.gd"
## Runs the code in the docs, as docs/development.md describes. xtask names a page in place of a test.

const Sample = preload("sample.gd")
const RUNS = ["forward_plus"]
const PATIENCE_MS = 60_000
## What a sample may use without declaring it.
const NODES = {
	"planet": "Celestial",
	"volume": "CelestialVolume",
	"world": "CelestialTileWorld",
	"camera": "Camera3D",
	"sun": "DirectionalLight3D",
	"player": "CharacterBody3D",
}
## Coarse, so that each sample settles quickly.
const SETTINGS = {
	"planet": {"screen_error": 0.2},
	"volume": {"view_distance": 32.0},
	"camera": {"position": Vector3(0, 0, 2500)},
	"player": {"position": Vector3(0, 1100, 0)},
}
## For the files that a reader would bring, by extension.
const STAND_INS = {
	"png": "res://addons/celestial/examples/heightmap/island.png",
	"jpg": "res://demo/earth/earth_bluemarble_2160x1080.jpg",
}

var _page: String
var _folder: DirAccess


func harness_run_test(page: String, errors: ErrorLog) -> Dictionary:
	_page = page
	return await super("_run_page", errors)


func _run_page() -> void:
	_folder = DirAccess.create_temp("samples")
	RenderingServer.render_loop_enabled = false
	for sample: Sample in Sample.all_in("res://" + _page):
		var stage := Node3D.new()
		add_child(stage)
		await _run(sample, stage)
		await frames(3)
		stage.free()
		check_eq(_harness_errors.drain(), [], "errors from the sample at %s:%d" % [_page, sample.line])


func _run(sample: Sample, stage: Node) -> void:
	var path := sample.path()
	sample.code = _with_real_paths(sample.code)
	if sample.language == "gdscript":
		await _run_script(sample, stage)
	elif sample.has("^shader_type "):
		await _settle(stage, "planet", "material", shader_material(sample.code))
		RenderingServer.force_draw()
	else:
		await _settle(stage, "planet", "builder", preload("../support/routes.gd").from_shader(sample.code))
	if path:
		FileAccess.open(_saved_path(path), FileAccess.WRITE).store_string(sample.code)


func _run_script(sample: Sample, stage: Node) -> void:
	var used := {}
	for variable: String in NODES:
		if variable == "camera" or sample.has(r"^[^#\n]*(?<![\w./])(%s|\$%s)\b" % [variable, variable.capitalize()]):
			used[variable] = NODES[variable]
	var script := GDScript.new()
	script.source_code = sample.as_script(used)
	if script.reload() != OK:
		return
	var object: Object = script.new()
	if object is CelestialBuilder:
		await _settle(stage, "planet", "builder", object)
	elif object.is_class("CelestialField"):
		await _settle(stage, "volume", "field", object)
	elif object is Node:
		for variable: String in used:
			# A body would take its children along as it moves.
			object.set(variable, _add_node(stage if object is PhysicsBody3D else object, variable))
		stage.add_child(object)
		if object.has_method("run_sample"):
			var ended := []
			_call_and_note(object, ended)
			await _wait_for(func(): return not ended.is_empty(), "the sample at line %d ends" % sample.line)


func _call_and_note(object: Object, ended: Array) -> void:
	await object.run_sample()
	ended.append(true)


func _add_node(parent: Node, variable: String) -> Node:
	var node: Node = ClassDB.instantiate(NODES[variable])
	node.name = variable.capitalize()
	for property: String in SETTINGS.get(variable, {}):
		node.set(property, SETTINGS[variable][property])
	if node is CelestialTileWorld:
		node.source = load("res://demo/tile_world/millbrook.tscn").instantiate()
		parent.add_child(node.source)
	parent.add_child(node)
	return node


func _settle(stage: Node, variable: String, property: String, value: Resource) -> void:
	var eye := _add_node(stage, "camera")
	if variable == "volume":
		eye.position = Vector3.ZERO
	var terrain := _add_node(stage, variable)
	terrain.set(property, value)
	await _wait_for(terrain.settle.bind(20), "the %s settles" % variable)
	check(terrain.get_stats().baked > 0, "the %s has ground" % variable)


func _wait_for(condition: Callable, what: String) -> void:
	var deadline := Time.get_ticks_msec() + PATIENCE_MS
	while not condition.call() and check(Time.get_ticks_msec() < deadline, what):
		await frames(1)


func _saved_path(path: String) -> String:
	return _folder.get_current_dir().path_join(path.get_file())


func _with_real_paths(code: String) -> String:
	for found in RegEx.create_from_string(r'"((?:res://(?!addons/|demo/)|user://)[^"]+)"').search_all(code):
		var path := found.get_string(1)
		if path.begins_with("user://") or FileAccess.file_exists(_saved_path(path)):
			code = code.replace(path, _saved_path(path))
		elif not FileAccess.file_exists(path):
			code = code.replace(path, STAND_INS.get(path.get_extension(), path))
	return code
