extends SceneTree
## Runs in a fresh game that has only the installed addon.


func _initialize() -> void:
	# Deferred first, so that a script error below cannot leave the game running.
	process_frame.connect(quit, CONNECT_ONE_SHOT | CONNECT_DEFERRED)
	var planet: Node = ClassDB.instantiate("Celestial")
	root.add_child(planet)
	await process_frame
	var radius: float = planet.call("ground_radius_at", Vector3.UP)
	if not (is_finite(radius) and radius > 0.0):
		push_error("ground_radius_at gave %s." % radius)
