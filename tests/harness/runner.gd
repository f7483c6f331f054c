@tool
extends Node
## Runs the tests named by the user arguments (SUITE RUN --data=FOLDER TEST...), reports to xtask and quits.

const ErrorLog = preload("error_log.gd")
const Suite = preload("suite.gd")

var _errors := ErrorLog.new()


func _enter_tree() -> void:
	OS.add_logger(_errors)


func _exit_tree() -> void:
	OS.remove_logger(_errors)


func _ready() -> void:
	await get_tree().process_frame
	var arguments := OS.get_cmdline_user_args()
	var suite := _make_suite(arguments[0])
	if suite:
		suite.run = arguments[1]
		suite.shared_data = arguments[2].trim_prefix("--data=")
		add_child(suite)
		for test: String in arguments.slice(3):
			await _run_test(suite, test)
	get_tree().quit(0 if suite else 1)


func _make_suite(path: String) -> Suite:
	var script: GDScript = load(path)
	if script == null or not script.can_instantiate():
		push_error("%s does not compile, or runs in the editor without @tool." % path)
		return null
	var suite := script.new() as Suite
	if suite == null:
		push_error('%s must extend "res://tests/harness/suite.gd".' % path)
	return suite


func _run_test(suite: Suite, test: String) -> void:
	# xtask judges what is printed outside the two marks. The log listens for a little longer
	# on both sides, so that no error from another thread slips between the two judges.
	_errors.drain()
	print("HARNESS begin ", test)
	var result := {"failures": [], "skipped": "the Vulkan validation layer is not installed"}
	if suite.run != "validation" or not _lacks_validation_layer():
		result = await suite.harness_run_test(test, _errors)
	print("HARNESS end")
	for error: String in _errors.drain():
		result.failures.append("unexpected error: " + error)
	print("HARNESS result ", JSON.stringify(result))


# Godot runs on without the layer, and says nothing. Only Linux has a way to tell.
func _lacks_validation_layer() -> bool:
	var libraries := FileAccess.open("/proc/self/maps", FileAccess.READ)
	while libraries and not libraries.eof_reached():
		if libraries.get_line().contains("VkLayer_khronos_validation"):
			return false
	return libraries != null
