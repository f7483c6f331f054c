extends Camera3D
## Hold the right mouse button to look. W, A, S and D move, Q and E sink and climb, Shift is faster.

const RADIANS_PER_PIXEL := 0.003

@export var speed := 25.0


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and motion.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		rotation.y -= motion.relative.x * RADIANS_PER_PIXEL
		rotation.x = clampf(rotation.x - motion.relative.y * RADIANS_PER_PIXEL, -1.5, 1.5)


func _process(delta: float) -> void:
	var heading := basis.x * _axis(KEY_A, KEY_D) + basis.z * _axis(KEY_W, KEY_S) + Vector3.UP * _axis(KEY_Q, KEY_E)
	position += heading.normalized() * speed * delta * (4.0 if Input.is_physical_key_pressed(KEY_SHIFT) else 1.0)


func _axis(negative: Key, positive: Key) -> float:
	return float(Input.is_physical_key_pressed(positive)) - float(Input.is_physical_key_pressed(negative))
