extends "res://tests/harness/suite.gd"
## What the compute shaders must avoid, for drivers that the tests do not run on.

const RUNS = ["headless"]
const SHADER_DIRECTORY = "res://shaders"


# Direct3D 12 leaves the built-in undefined before Godot 4.7.
func test_no_kernel_reads_the_work_group_count() -> void:
	var file_names := DirAccess.get_files_at(SHADER_DIRECTORY)
	check("stage.glsl" in file_names, "the kernels are in %s" % SHADER_DIRECTORY)
	for file_name: String in file_names:
		var source := FileAccess.get_file_as_string(SHADER_DIRECTORY.path_join(file_name))
		check(not "gl_NumWorkGroups" in source, "%s does not read gl_NumWorkGroups" % file_name)
