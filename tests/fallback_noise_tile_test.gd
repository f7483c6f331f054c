extends "res://tests/support/fallback_suite.gd"
## A device that refuses the kernel that bakes noise.

const RUNS = ["forward_plus"]


func _init() -> void:
	disable_kernels("noise_tile")


func test_noise_is_baked_on_the_cpu_with_one_warning() -> void:
	await assert_planets_draw(["noise_tile"], "cpu")
