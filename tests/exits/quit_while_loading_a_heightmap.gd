extends SceneTree
## Quits while an elevation file is being decoded.


func _initialize():
	root.add_child(Camera3D.new())
	var builder := CelestialHeightmapBuilder.new()
	builder.heightmap_file = "res://demo/earth/earth_etopo5_2160x1080.png"
	var planet := Celestial.new()
	planet.builder = builder
	root.add_child(planet)
	await process_frame
	builder.reload()
	# With no time to work in, this starts the load and returns before it is done.
	quit(1 if planet.settle(0) else 0)
