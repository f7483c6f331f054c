extends Camera3D
## Circles a point on the ground. Drag with the right mouse button to turn, scroll to zoom, and pan with W, A, S and D.

const DEGREES_PER_PIXEL := 0.25

@export var target := Vector3(-1.0, 0.0, 0.0)
@export var distance := 34.0
## Degrees east of south that the camera stands, and above the ground.
@export var angles := Vector2(24.0, 33.0)


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and motion.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		angles += Vector2(-motion.relative.x, motion.relative.y) * DEGREES_PER_PIXEL
		angles.y = clampf(angles.y, 5.0, 89.0)
	var button := event as InputEventMouseButton
	if button and button.button_index in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		distance = clampf(distance * (0.95 if button.button_index == MOUSE_BUTTON_WHEEL_UP else 1.05), 4.0, 90.0)


func _process(delta: float) -> void:
	var pan := Vector3(_axis(KEY_A, KEY_D), 0.0, _axis(KEY_W, KEY_S))
	target += pan.rotated(Vector3.UP, deg_to_rad(angles.x)) * 0.5 * distance * delta
	rotation_degrees = Vector3(-angles.y, angles.x, 0.0)
	position = target + basis.z * distance


func _axis(negative: Key, positive: Key) -> float:
	return float(Input.is_physical_key_pressed(positive)) - float(Input.is_physical_key_pressed(negative))
