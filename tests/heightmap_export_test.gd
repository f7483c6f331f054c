extends "res://tests/support/planet_suite.gd"
## Exports a small game with the real editor, and runs it from its pack.

const RUNS = ["headless"]
const PRESET = """[preset.0]
name="Pack"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter="*.hgt"
exclude_filter=""
[preset.0.options]
"""
const GAME = """extends SceneTree
func _initialize():
	var builders := [load("res://text.tres"), load("res://binary.res"), load("res://level.tres").make()]
	for file in ["res://maps/script.r16", "res://maps/tile_%d.r16" % 7]:
		builders.append(CelestialHeightmapBuilder.new())
		builders[-1].heightmap_file = file
	for builder in builders:
		var planet := Celestial.new()
		planet.builder = builder
		print("height ", roundi(planet.ground_radius_at(Vector3.UP) - planet.radius))
		planet.free()
	for path: String in ["res://maps/located.r16", "res://maps/".path_join("N10E000.hgt")]:
		var planet := Celestial.new()
		planet.builder = CelestialHeightmapBuilder.new()
		planet.builder.heightmap_file = path
		for latitude: float in [10.5, 0.0]:
			var height: float = planet.ground_radius_at(planet.direction_at(latitude, 0.5)) - planet.radius
			print("%s at %d: %d m" % [path.get_file(), latitude, roundi(height)])
		planet.free()
	print("model ", load("res://model.tres").get_bounds().size)
	quit()
"""
const ONE_VOXEL = (
	"564f5820960000004d41494e000000002c000000"
	+ "53495a450c00000000000000010000000100000001000000"
	+ "58595a4908000000000000000100000000000001"
)
const AUX_XML: String = '<PAMDataset><PAMRasterBand band="1"><Scale>3</Scale></PAMRasterBand></PAMDataset>'
const DEPTH_WKT: String = 'VERT_CS["depth",UNIT["metre",1],AXIS["Depth",DOWN]]'
const LEVEL_SCRIPT = """extends Resource
@export_file var map: String
func make():
	var builder := CelestialHeightmapBuilder.new()
	builder.heightmap_file = map
	return builder
"""
const LEVEL = """[gd_resource type="Resource" format=3]
[ext_resource type="Script" path="res://level.gd" id="1"]
[resource]
script = ExtResource("1")
map = "res://maps/l'île 2.R16"
"""


func _godot(arguments: Array) -> String:
	var output := []
	var status := OS.execute(OS.get_executable_path(), ["--headless"] + arguments, output, true)
	check_eq(status, 0, "the status of %s, which printed %s" % [arguments, output[0]])
	return output[0]


func _write(path: String, bytes: PackedByteArray) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)


func _make_game(folder: String) -> void:
	var extension := "addons/celestial/celestial.gdextension"
	_write(folder + "/" + extension, FileAccess.get_file_as_bytes("res://" + extension))
	for library in DirAccess.get_files_at("res://addons/celestial/bin"):
		var path := "addons/celestial/bin/" + library
		_write(folder + "/" + path, FileAccess.get_file_as_bytes("res://" + path))
	_write(folder + "/.godot/extension_list.cfg", ("res://" + extension).to_utf8_buffer())


func test_raw_files_are_in_an_exported_game():
	if OS.get_name() != "Linux":
		skip("the preset is for Linux")
		return
	var scratch := DirAccess.create_temp("heightmap_export")
	var project := scratch.get_current_dir() + "/project"
	var shipped := scratch.get_current_dir() + "/shipped"
	_make_game(project)
	_make_game(shipped)
	_write(project + "/project.godot", "config_version=5\n".to_utf8_buffer())
	_write(project + "/export_presets.cfg", PRESET.to_utf8_buffer())
	_write(project + "/game.gd", GAME.to_utf8_buffer())
	_write(project + "/level.gd", LEVEL_SCRIPT.to_utf8_buffer())
	_write(project + "/level.tres", LEVEL.to_utf8_buffer())
	_write(project + "/maps/l'île 2.R16", [255, 255])
	for name in ["script", "tile_7", "binary"]:
		_write(project + "/maps/%s.r16" % name, [255, 255])
	_write(project + "/maps/located.r16", [7, 0])
	_write(project + "/maps/located.wld", "0.8 0 0 -0.8 0.5 10.5".to_utf8_buffer())
	_write(project + "/maps/located.prj", DEPTH_WKT.to_utf8_buffer())
	_write(project + "/maps/located.r16.aux.xml", AUX_XML.to_utf8_buffer())
	_write(project + "/maps/N10E000.hgt", [0, 5, 0, 5, 0, 5, 0, 5])
	_write(project + "/maps/N10E000.hgt.aux.xml", AUX_XML.to_utf8_buffer())
	var image := Image.create_empty(4, 2, false, Image.FORMAT_L8)
	image.fill(Color.WHITE)
	image.save_png(project + "/maps/imported.png")
	_godot(["--path", project, "--import"])

	var imported := ConfigFile.new()
	imported.load(project + "/maps/imported.png.import")
	var builder := CelestialHeightmapBuilder.new()
	builder.heightmap_file = imported.get_value("remap", "uid")
	ResourceSaver.save(builder, project + "/text.tres")
	builder.heightmap_file = "res://maps/binary.r16"
	ResourceSaver.save(builder, project + "/binary.res")
	var model := CelestialVoxField.new()
	model.file = "res://maps/model.vox"
	_write(project + "/maps/model.vox", ONE_VOXEL.hex_decode())
	ResourceSaver.save(model, project + "/model.tres")
	_godot(["--path", project, "--export-pack", "Pack", shipped + "/game.pck"])

	var printed := _godot(["--path", shipped, "--main-pack", shipped + "/game.pck", "--script", "res://game.gd"])
	check_eq(printed.count("height 100"), 5, "maps that show, in: " + printed)
	check(printed.contains("located.r16 at 10: -21 m"), "a named file has its .aux.xml and .prj, in: " + printed)
	check(printed.contains("located.r16 at 0: 0 m"), "the world file of a named file is exported")
	check(printed.contains("N10E000.hgt at 10: 15 m"), "the sidecar of a file in the preset's filter is exported")
	check(printed.contains("model (1.0, 1.0, 1.0)"), "a MagicaVoxel file is there too")
