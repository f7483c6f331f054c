extends CharacterBody3D
## A ship that is quicker the farther it is from any ground, so that a moon is a short trip at any scale.
##
## It is a character body because a rigid one has a speed limit.

const RADIANS_PER_PIXEL := 0.002
const SLOWEST := 12.0

@export var planets: Array[Celestial] = []
## The share of its altitude that it covers in a second.
@export var pace := 1.0
## Off lets a script of your own set [member thrust].
@export var reads_keys := true

## Empty, it sinks to the ground and stays there.
var is_piloted := false
## Along its own axes, each from -1 to 1.
var thrust := Vector3.ZERO

@onready var camera: Camera3D = $Camera


func nearest_planet() -> Celestial:
	var nearest := planets[0]
	for planet: Celestial in planets:
		if planet.altitude_at(global_position) < nearest.altitude_at(global_position):
			nearest = planet
	return nearest


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and is_piloted and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotate_object_local(Vector3.UP, -motion.relative.x * RADIANS_PER_PIXEL)
		rotate_object_local(Vector3.RIGHT, -motion.relative.y * RADIANS_PER_PIXEL)


func _physics_process(delta: float) -> void:
	if reads_keys:
		thrust = Vector3(_axis(KEY_A, KEY_D), _axis(KEY_CTRL, KEY_SPACE), _axis(KEY_W, KEY_S))
	var planet := nearest_planet()
	var altitude := maxf(planet.altitude_at(global_position), 0.0)
	var top_speed := SLOWEST + altitude * pace
	up_direction = planet.up_at(global_position)
	if is_piloted:
		velocity = velocity.lerp(global_basis * thrust.limit_length() * top_speed, minf(3.0 * delta, 1.0))
	else:
		velocity = velocity.project(up_direction) + planet.gravity_at(global_position) * delta
	velocity = velocity.limit_length(top_speed)
	# Near the ground it rolls level, and on the ground it stands upright.
	var nearness := 1.0 - smoothstep(0.05, 0.5, altitude / planet.radius)
	rotate_object_local(Vector3.BACK, -global_basis.x.dot(up_direction) * nearness * 3.0 * delta)
	if is_on_floor() and not (is_piloted and thrust):
		global_basis = Basis(Quaternion.IDENTITY.slerp(Quaternion(global_basis.y, up_direction), 0.1)) * global_basis
	orthonormalize()
	move_and_slide()


func _axis(negative: Key, positive: Key) -> float:
	return float(Input.is_physical_key_pressed(positive)) - float(Input.is_physical_key_pressed(negative))
