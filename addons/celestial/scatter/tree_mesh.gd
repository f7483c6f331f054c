@tool
extends "shape.gd"
## A broadleaf tree, some 8 m tall: a forked trunk, and a bunch of leaves at the end of each bough.

const BARK := Color(0.33, 0.26, 0.2)
const SHADED := Color(0.17, 0.26, 0.11)
const SUNLIT := Color(0.46, 0.55, 0.2)
const CROWN := Vector3(0.0, 5.0, 0.0)
const BOUGHS := 13


func _build() -> void:
	var fork := Vector3(0.15, 2.5, 0.1)
	var knee := Vector3(0.0, 0.5, 0.0)
	if is_far:
		_add_limb(Vector3.DOWN, CROWN, Vector2(0.36, 0.1), 3, BARK)
	else:
		_add_limb(Vector3.DOWN, knee, Vector2(0.55, 0.27), 7, BARK)
		_add_limb(knee * 0.9, fork, Vector2(0.27, 0.2), 7, BARK)
	# The bunches come first, so that the near and the far mesh get the same ones.
	var bunches: Array[Vector3] = []
	for bough: int in BOUGHS:
		var rise := lerpf(1.0, -0.4, bough / (BOUGHS - 1.0))
		var outward := _level(bough * 2.4) * sqrt(1.0 - rise * rise) + Vector3.UP * rise
		bunches.append(CROWN + outward * _random.randf_range(1.5, 2.6))
	for bunch: Vector3 in bunches:
		if not is_far:
			_add_limb(fork - Vector3.UP * 0.15, bunch, Vector2(0.12, 0.025), 3, BARK)
		for leaf: int in 9 if is_far else 220:
			_add_leaf(bunch)


func _add_leaf(bunch: Vector3) -> void:
	var outward := _any_direction()
	var reach := 0.7 if is_far else _random.randf_range(0.6, 1.3)
	var middle := bunch + outward * reach * Vector3(1.0, 0.75, 1.0)
	var facing := (outward + Vector3.UP * 0.4 + _any_direction() * (0.3 if is_far else 0.8)).normalized()
	var along := facing.cross(_any_direction()).normalized() * (1.0 if is_far else 0.23)
	var across := facing.cross(along) * (0.85 if is_far else 0.7)
	var exposure := (middle - CROWN).length() / 3.4 * 0.55 + outward.y * 0.28 + _random.randf() * 0.25
	var normal := CROWN.direction_to(middle) + outward * 0.7 + facing * 0.3 + Vector3.UP * 0.4
	for corner: Vector3 in [along, across - along * 0.6, -across - along * 0.6]:
		_add(middle + corner, normal, SHADED.lerp(SUNLIT, clampf(exposure, 0.0, 1.0)))
