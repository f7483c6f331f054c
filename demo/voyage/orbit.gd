extends Node
## Spins its parent, and carries it round another node. What stands on a planet comes along by itself.

@export_custom(PROPERTY_HINT_NONE, "suffix:s") var day := 600.0
## Leave it empty to only spin.
@export var around: Node3D
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var year := 3000.0


# In a tick, so that bodies and ground move together.
func _physics_process(delta: float) -> void:
	var planet := get_parent() as Node3D
	planet.rotate_object_local(Vector3.UP, TAU * delta / day)
	planet.orthonormalize()
	if around:
		var arm := planet.global_position - around.global_position
		planet.global_position = around.global_position + arm.rotated(Vector3.UP, TAU * delta / year)
