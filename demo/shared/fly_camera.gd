extends Camera3D
## Flies around a planet, slower the nearer it is to the ground.
##
## Hold the right mouse button to look. W, A, S and D move, Q and E sink and climb, Shift is faster.

const EYE_HEIGHT := 1.7
const RADIANS_PER_PIXEL := 0.003

@export var planet: Celestial
## The share of its altitude that the camera covers in a second.
@export var pace := 0.9


func _unhandled_input(event: InputEvent) -> void:
	var button := event as InputEventMouseButton
	if button and button.button_index == MOUSE_BUTTON_RIGHT:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED if button.pressed else Input.MOUSE_MODE_VISIBLE
	var motion := event as InputEventMouseMotion
	if motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotate_object_local(Vector3.UP, -motion.relative.x * RADIANS_PER_PIXEL)
		rotate_object_local(Vector3.RIGHT, -motion.relative.y * RADIANS_PER_PIXEL)


func _process(delta: float) -> void:
	var altitude := planet.altitude_at(global_position)
	var up := planet.up_at(global_position)
	var heading := global_basis.x * _axis(KEY_A, KEY_D) + global_basis.z * _axis(KEY_W, KEY_S)
	heading += up * _axis(KEY_Q, KEY_E)
	var speed := (altitude + 8.0) * pace * (4.0 if Input.is_physical_key_pressed(KEY_SHIFT) else 1.0)
	global_position += heading.normalized() * speed * minf(delta, 0.1)

	var new_up := planet.up_at(global_position)
	global_position += new_up * maxf(EYE_HEIGHT - planet.altitude_at(global_position), 0.0)
	# Near the ground the camera follows the curve of the planet, and rolls level with the horizon.
	var nearness := 1.0 - smoothstep(0.1, 0.6, altitude / planet.radius)
	global_basis = Basis(Quaternion.IDENTITY.slerp(Quaternion(up, new_up), nearness)) * global_basis
	rotate_object_local(Vector3.BACK, -global_basis.x.dot(new_up) * nearness * minf(4.0 * delta, 1.0))
	orthonormalize()


func _axis(negative: Key, positive: Key) -> float:
	return float(Input.is_physical_key_pressed(positive)) - float(Input.is_physical_key_pressed(negative))
