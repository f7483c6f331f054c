extends CharacterBody3D
## Walks from one random point of a patch to the next.

signal arrived

const Patch = preload("patch.gd")

@export var patch: Patch
@export var speed := 4.0

@onready var _agent: NavigationAgent3D = $Agent


func _ready() -> void:
	global_transform = patch.global_transform.translated_local(Vector3.UP * 0.2)
	set_physics_process(false)
	await patch.baked
	_agent.set_navigation_map(patch.map)
	_pick_target()
	set_physics_process(true)


func _physics_process(delta: float) -> void:
	if _agent.is_navigation_finished():
		arrived.emit()
		_pick_target()
	up_direction = patch.planet.up_at(global_position)
	var heading := (_agent.get_next_path_position() - global_position).slide(up_direction).normalized()
	velocity = velocity.project(up_direction) + get_gravity() * delta + heading * speed
	move_and_slide()


func _pick_target() -> void:
	_agent.target_position = NavigationServer3D.map_get_random_point(patch.map, 1, true)
