extends SceneTree
## Quits with bakes queued and running, and with one planet already out of the tree.


func _initialize():
	var camera := Camera3D.new()
	camera.position.z = 1100
	root.add_child(camera)
	var planets := [Celestial.new(), Celestial.new()]
	for planet in planets:
		planet.tile_res = 512
		root.add_child(planet)
	for frame in 5:
		await process_frame
	root.remove_child(planets[1])
	planets[1].queue_free()
	quit(0 if planets[0].get_stats().in_flight > 0 else 1)
