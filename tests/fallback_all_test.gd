extends "res://tests/support/fallback_suite.gd"
## A device that refuses every built-in kernel.

const RUNS = ["mobile", "render_thread", "validation"]


func _init() -> void:
	disable_kernels("all")


func test_planets_draw_with_one_warning_for_each_fallback() -> void:
	await assert_planets_draw(["stage", "scatter_cull"], "cpu")
