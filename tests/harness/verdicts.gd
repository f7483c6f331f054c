extends "res://tests/harness/suite.gd"
## Checks the harness itself: each test must get the verdict that its name begins with.

const RUNS = ["headless"]

var _added: Node


func test_passes_when_checks_hold() -> void:
	_added = add(Node.new())
	check_eq(1, 1.0, "numbers of either type")
	check_near(Vector3.ONE, Vector3(1.0, 1.0, 1.05), 0.1, "vectors")


func test_passes_as_added_nodes_are_freed_between_tests() -> void:
	check(not is_instance_valid(_added), "the last test's node is gone")


func test_passes_with_an_expected_warning() -> void:
	push_warning("on purpose")
	expect_error("on purpose")


func test_skips_with_no_check() -> void:
	skip("on purpose")


func test_fails_with_no_check() -> void:
	await frames(1)


func test_fails_on_unequal_types() -> void:
	check_eq("1", 1, "text and a number")


func test_fails_on_nan() -> void:
	check_near(NAN, 0.0, INF, "NaN")


func test_fails_when_an_expected_error_is_missing() -> void:
	expect_error("never logged")


func test_fails_on_a_warning_even_if_skipped() -> void:
	push_warning("on purpose")
	skip("on purpose")


func test_fails_on_an_error_from_a_worker() -> void:
	var task := WorkerThreadPool.add_task(func() -> void: push_error("on purpose"))
	check_eq(WorkerThreadPool.wait_for_task_completion(task), OK, "the task")


func test_fails_on_a_script_error_after_an_await() -> void:
	check(true, "a check before the error")
	await frames(1)
	get_node_or_null("Missing").get_name()


func test_fails_when_godot_dies() -> void:
	check(true, "a check before the end")
	OS.kill(OS.get_process_id())


func test_passes_in_a_new_godot_after_that() -> void:
	check_eq(run, "headless", "the run")
