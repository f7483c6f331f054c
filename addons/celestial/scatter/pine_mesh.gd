@tool
extends "shape.gd"
## A conifer, some 11 m tall: whorls of drooping boughs on a straight trunk.

const BARK := Color(0.3, 0.22, 0.17)
const SHADED := Color(0.11, 0.19, 0.12)
const SUNLIT := Color(0.29, 0.4, 0.21)
const HEIGHT := 11.0


func _build() -> void:
	_add_limb(Vector3.DOWN, Vector3.UP * HEIGHT * 0.95, Vector2(0.28, 0.02), 3 if is_far else 6, BARK)
	var boughs := 60 if is_far else 130
	for bough: int in boughs:
		var share := pow(bough / (boughs - 1.0), 0.85)
		var root := Vector3.UP * lerpf(2.4, HEIGHT, share)
		var outward := _level(bough * 2.4 + _random.randf() * 0.5)
		var length := lerpf(2.6, 0.3, share) * _random.randf_range(0.75, 1.1)
		var tip := root + (outward + Vector3.DOWN * lerpf(0.4, 0.2, share)) * length
		var across := outward.cross(Vector3.UP) * length
		if is_far:
			var droop := Vector3.DOWN * (0.25 * length + 0.4)
			_add_spray([root + Vector3.UP * 0.5, root + across * 0.4 + droop, tip], outward)
			_add_spray([root + Vector3.UP * 0.5, tip, root - across * 0.4 + droop], outward)
			continue
		for twig: int in 5:
			var from := root.lerp(tip, twig * 0.17)
			var to := root.lerp(tip, twig * 0.17 + 0.32)
			for side: float in [-1.0, 1.0]:
				var spread := (across * side + Vector3.DOWN * length * _random.randf_range(0.5, 1.1)) * (0.27 - twig * 0.04)
				_add_spray([from, to, to + spread], outward + across.normalized() * side * 0.4)


func _add_spray(points: Array[Vector3], outward: Vector3) -> void:
	var shade := _random.randf_range(-0.12, 0.12)
	for point: Vector3 in points:
		var exposure := Vector2(point.x, point.z).length() / (2.7 - 2.4 * point.y / HEIGHT) + shade
		_add(point, outward + Vector3.UP * 0.8, SHADED.lerp(SUNLIT, clampf(exposure, 0.0, 1.0)))
