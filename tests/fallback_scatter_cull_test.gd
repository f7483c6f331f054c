extends "res://tests/support/fallback_suite.gd"
## A device that refuses the kernel that culls scatter.

const RUNS = ["forward_plus"]


func _init() -> void:
	disable_kernels("scatter_cull")


func test_scatter_is_drawn_with_one_warning() -> void:
	await assert_planets_draw(["scatter_cull"], "gpu")
