extends "res://tests/support/fallback_suite.gd"
## A device that refuses the kernel that copies tiles.

const RUNS = ["forward_plus"]


func _init() -> void:
	disable_kernels("stage")


func test_tiles_are_uploaded_with_one_warning() -> void:
	await assert_planets_draw(["stage"], "cpu")
