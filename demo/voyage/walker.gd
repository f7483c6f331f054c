extends CharacterBody3D
## Walks on whatever pulls it. It needs no planet of its own: gravity says which way is up.

const RADIANS_PER_PIXEL := 0.003

@export var speed := 6.0
@export var jump_speed := 5.0
## Off lets a script of your own set [member steering].
@export var reads_keys := true

## To the right in x and backward in y, each from -1 to 1.
var steering := Vector2.ZERO

var _rise := 0.0

@onready var camera: Camera3D = $Camera


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotate_object_local(Vector3.UP, -motion.relative.x * RADIANS_PER_PIXEL)
		camera.rotation.x = clampf(camera.rotation.x - motion.relative.y * RADIANS_PER_PIXEL, -1.5, 1.5)


func _physics_process(delta: float) -> void:
	if reads_keys:
		steering = Vector2(_axis(KEY_A, KEY_D), _axis(KEY_W, KEY_S)).limit_length()
		steering *= 3.0 if Input.is_physical_key_pressed(KEY_SHIFT) else 1.0
	if get_gravity():
		global_basis = (Basis(Quaternion(global_basis.y, -get_gravity().normalized())) * global_basis).orthonormalized()
	up_direction = global_basis.y
	# A level velocity may round to an upward one, which would stop floor snapping.
	_rise = -0.1 if is_on_floor() else _rise - get_gravity().length() * delta
	if is_on_floor() and reads_keys and Input.is_physical_key_pressed(KEY_SPACE):
		_rise = jump_speed
	velocity = global_basis * Vector3(steering.x * speed, _rise, steering.y * speed)
	move_and_slide()


func _axis(negative: Key, positive: Key) -> float:
	return float(Input.is_physical_key_pressed(positive)) - float(Input.is_physical_key_pressed(negative))
