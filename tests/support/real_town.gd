extends RefCounted
## Loads the town in the shared data, for tests and benchmarks.


## Its files expect to be in the project, so copies are pointed elsewhere.
static func load_town(data: String) -> Node2D:
	var folder := DirAccess.create_temp("town")
	var path := folder.get_current_dir() + "/"
	for atlas: String in ["town_tilemap", "dungeon_tilemap"]:
		var image := Image.load_from_file("%s/tilemap/%s.png" % [data, atlas])
		var texture := PortableCompressedTexture2D.new()
		texture.keep_compressed_buffer = true
		texture.create_from_image(image, PortableCompressedTexture2D.COMPRESSION_MODE_LOSSLESS)
		ResourceSaver.save(texture, path + atlas + ".res")
	for file: String in ["kenney_terrain.tres", "town.tscn"]:
		var text := FileAccess.get_file_as_string("%s/tilemap/%s" % [data, file])
		FileAccess.open(path + file, FileAccess.WRITE).store_string(
			text.replace("res://tilemap/", path).replace('.png"', '.res"')
		)
	var town: Node2D = load(path + "town.tscn").instantiate()
	town.visible = false
	return town
