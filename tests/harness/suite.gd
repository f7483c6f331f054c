@tool
extends Node
## The base of every tests/*_test.gd.
##
## A suite lists where it runs in [code]const RUNS = ["headless", "forward_plus"][/code], and has
## [code]test_*[/code] methods, which may await. A test fails on a failed check, on no check at all,
## and on any error or warning that it did not expect. Each check returns whether it held.

const ErrorLog = preload("error_log.gd")

## headless, forward_plus, mobile, compatibility, render_thread, validation, editor, jolt or godot_physics.
## The last two are headless, unless their names end in _device.
var run := ""
## The absolute path of ../shared/data, which is outside the repository; "" when it is absent.
var shared_data := ""

var _harness_errors: ErrorLog
var _harness_checks := 0
var _harness_failures: Array[String] = []
var _harness_skip_reason := ""
var _harness_added_ids: Array[int] = []


func check(condition: Variant, what: String) -> bool:
	_harness_checks += 1
	if not condition:
		_harness_failures.append(what + _harness_call_site())
	return true if condition else false


func check_eq(actual: Variant, expected: Variant, what: String) -> bool:
	var equal: bool = _harness_comparable(actual, expected) and actual == expected
	return check(equal, "%s: got %s, expected %s" % [what, actual, expected])


## Compares numbers, or vectors by their distance. NaN is near nothing.
func check_near(actual: Variant, expected: Variant, tolerance: float, what: String) -> bool:
	var distance := NAN
	if actual != null and expected != null and _harness_comparable(actual, expected):
		var difference: Variant = actual - expected
		distance = absf(difference) if _harness_is_number(difference) else difference.length()
	var detail := "got %s, expected %s within %s" % [actual, expected, tolerance]
	return check(distance <= tolerance, "%s: %s" % [what, detail])


## Call after the action: exactly one error or warning containing [param text] must be waiting.
func expect_error(text: String) -> bool:
	return check_eq(_harness_errors.consume(text), 1, 'errors that contain "%s"' % text)


## Counts the test as skipped, unless it has failed. Return after calling it.
func skip(reason: String) -> void:
	_harness_skip_reason = reason if reason else "no reason given"


## Adds a child that is freed after the test, if it is still alive.
func add(node: Node) -> Node:
	_harness_added_ids.append(node.get_instance_id())
	add_child(node)
	return node


func frames(count: int) -> void:
	for frame: int in count:
		await get_tree().process_frame


## The root viewport, once the next frame is drawn.
func picture() -> Image:
	if run == "headless":
		check(false, "a headless run draws no picture")
		return Image.create_empty(1, 1, false, Image.FORMAT_RGB8)
	if Engine.is_editor_hint():
		# An idle editor draws nothing.
		RenderingServer.force_draw.call_deferred()
	await RenderingServer.frame_post_draw
	return get_tree().root.get_texture().get_image()


## For the runner: runs one test and tidies up. The prefix keeps a suite's own names free.
func harness_run_test(test: String, errors: ErrorLog) -> Dictionary:
	_harness_errors = errors
	_harness_checks = 0
	_harness_failures = []
	_harness_skip_reason = ""
	await call(test)
	# A test may end inside a signal of a node that is about to be freed.
	await frames(1)
	while _harness_added_ids:
		var node := instance_from_id(_harness_added_ids.pop_back())
		if node:
			node.free()
	# Errors from queued frees and from the render thread belong to this test.
	await frames(2)
	if _harness_checks == 0 and not _harness_skip_reason:
		_harness_failures.append("the test made no check")
	return {"failures": _harness_failures, "skipped": _harness_skip_reason}


# `==` between unrelated types is a script error, which would hide the check's message.
func _harness_comparable(a: Variant, b: Variant) -> bool:
	var both_numbers := _harness_is_number(a) and _harness_is_number(b)
	var both_text := (a is String or a is StringName) and (b is String or b is StringName)
	return typeof(a) == typeof(b) or both_numbers or both_text or a == null or b == null


func _harness_is_number(value: Variant) -> bool:
	return value is int or value is float


func _harness_call_site() -> String:
	for frame: Dictionary in get_stack():
		if not frame.source.begins_with("res://tests/harness/"):
			return " (%s:%d)" % [frame.source, frame.line]
	return ""
