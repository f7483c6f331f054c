extends "res://tests/support/tile_suite.gd"
## What a tile world draws.

const RUNS = ["forward_plus", "compatibility"]
const PLAIN = {"face_shading": 0.0, "ambient_occlusion": 0.0}


## Straight down on the top left of the map, at a screen pixel to an art pixel.
func _look_down() -> void:
	make_camera(Vector3(10, 20, 5.625)).rotation_degrees.x = -90
	camera.set_orthogonal(11.25, 1.0, 100.0)


func _shot(world: CelestialTileWorld) -> Image:
	check(world.settle(60_000), "the map settles")
	await frames(1)
	var image := await picture()
	image.convert(Image.FORMAT_RGB8)
	return image


func _atlas(image: Image, tiles: Array, margin := 0, separation := 0) -> TileSetAtlasSource:
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(image)
	atlas.margins = Vector2i.ONE * margin
	atlas.separation = Vector2i.ONE * separation
	for tile in tiles:
		atlas.create_tile(tile)
	return atlas


func _noise(size: int) -> Image:
	var image := Image.create_empty(size, size, false, Image.FORMAT_RGBA8)
	for index in size * size:
		image.set_pixel(index % size, index / size, Color.hex(hash([size, index]) | 0x404040FF))
	return image


func _filled(color: Color, width := 16) -> Image:
	var image := Image.create_empty(width, 16, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return image


func test_from_above_flat_ground_is_the_2d_picture():
	var tile_set := TileSet.new()
	var tiles := [Vector2i(0, 0), Vector2i(1, 0), Vector2i(1, 1)]
	tile_set.add_source(_atlas(_noise(41), tiles, 3, 2), 0)
	tile_set.add_source(_atlas(_noise(32), tiles), 7)
	for id in [0, 7]:
		for tile in tiles:
			var atlas: TileSetAtlasSource = tile_set.get_source(id)
			var data := atlas.get_tile_data(tile, atlas.create_alternative_tile(tile, 1))
			data.transpose = tile.x == 1
			data.flip_h = tile.y == 0
	var map := make_map(Rect2i(), tile_set)
	map.texture_filter = CanvasItem.TEXTURE_FILTER_NEAREST
	for index in 22 * 14:
		var pick := hash(index)
		var alternative := (pick & 1) | (pick >> 1 & 7) * TileSetAtlasSource.TRANSFORM_FLIP_H
		var cell := Vector2i(index % 22 - 1, index / 22 - 1)
		map.get_child(0).set_cell(cell, 7 * (pick >> 4 & 1), tiles[index % 3], alternative)
	map.get_child(0).position = Vector2(5, -3)
	_look_down()
	var world := make_world(map, PLAIN)
	var stood := await _shot(world)
	map.visible = true
	check_near(difference(stood, await _shot(world)), 0.0, 2.0, "the difference from 2D")


func test_recolouring_needs_no_remesh_and_animation_none_either():
	var tile_set := TileSet.new()
	var atlas := _atlas(_filled(Color.RED, 32), [GRASS])
	tile_set.add_source(atlas, 0)
	_look_down()
	var world := make_world(make_map(Rect2i(0, 0, 20, 12), tile_set), PLAIN)
	check(centre_of(await _shot(world)).r > 0.9, "red at first")
	var baked: int = world.get_stats().baked
	atlas.texture.update(_filled(Color.GREEN, 32))
	check(centre_of(await _shot(world)).g > 0.9, "green once updated")
	var halves := _filled(Color.BLUE, 32)
	halves.fill_rect(Rect2i(16, 0, 16, 16), Color.RED)
	atlas.texture = ImageTexture.create_from_image(halves)
	check(centre_of(await _shot(world)).b > 0.9, "blue once replaced")
	check_eq(world.get_stats().baked, baked, "chunks built")
	atlas.set_tile_animation_frames_count(GRASS, 2)
	atlas.set_tile_animation_speed(GRASS, 23.0)
	check(world.settle(60_000), "the terrain settles")
	baked = world.get_stats().baked
	var seen := {}
	while seen.size() < 2 and Engine.get_frames_drawn() < 3000:
		seen[centre_of(await _shot(world)).r > 0.5] = true
	check_eq([seen.size(), world.get_stats().baked], [2, baked], "both frames show")


func test_water_has_its_own_material_and_no_slit_even_while_it_is_painted():
	var map := make_map(Rect2i(-30, -30, 60, 60))
	paint(map.get_child(0), Rect2i(-2, -2, 4, 4), WATER)
	paint_house(map.get_child(1), Vector2i(2, -3), 3, [RIDGE, ROOF, WALL])
	make_camera(Vector3(-4, 6, 5)).look_at(Vector3.ZERO)
	camera.fov = 50
	var world := make_world(map, {"water_material": StandardMaterial3D.new()})
	var before := await _shot(world)
	check(centre_of(before).b > 0.5 and count_magenta(before) == 0, "blue water, and no sky")
	world.water_material.albedo_color = Color.RED
	var after := await _shot(world)
	check(centre_of(after).b < 0.1, "the water follows its material")
	check_eq(after.get_pixel(10, 170), before.get_pixel(10, 170), "the land does not")
	for frame in 6:
		paint(map.get_child(0), Rect2i(-1, -1, 2, 2), WATER if frame % 2 else GRASS)
		check_eq(count_magenta(await picture()), 0, "holes during an edit")


func test_it_follows_the_node_as_a_mesh_would():
	_look_down()
	var map := make_map(Rect2i(0, 0, 20, 12))
	paint(map.get_child(1), Rect2i(9, 3, 2, 2), WALL)
	var world := make_world(map)
	var shaded := await _shot(world)
	check(world.get_stats().vram_bytes > 0, "video memory is counted")
	world.ambient_occlusion = 0.0
	check(centre_of(await _shot(world)).g > 0.5, "grass")
	check((await _shot(world)).get_pixel(160, 81).g > shaded.get_pixel(160, 81).g + 0.05, "occlusion at a wall's foot")
	for property in [["visible", false], ["position", Vector3(0, 0, 40)], ["layers", 1 << 21], ["cast_shadow", 3]]:
		var old: Variant = world.get(property[0])
		world.set(property[0], property[1])
		check(is_magenta(centre_of(await _shot(world))), "gone by " + property[0])
		world.set(property[0], old)
	var include := '#include "res://addons/celestial/materials/tile.gdshaderinc"\n'
	world.material = shader_material(
		"shader_type spatial;\n" + include + "void fragment() { ALBEDO = celestial_art(UV, COLOR).grb; }"
	)
	var custom := centre_of(await _shot(world))
	check(custom.r > custom.g + 0.1, "a shader of the user's gets the atlas")


func test_a_card_leans_toward_the_camera_from_any_side():
	var map := make_map(Rect2i())
	map.get_child(1).set_cell(Vector2i.ZERO, 0, Vector2i(1, 8))
	var world := make_world(map)
	make_camera()
	for eye in [Vector3(0, 0.5, 3), Vector3(3, 0.5, 0), Vector3(0.1, 3, -0.3)]:
		camera.look_at_from_position(eye + Vector3(0.5, 0, 0.5), Vector3(0.5, 0.4, 0.5))
		check(320 * 180 - count_magenta(await _shot(world)) > 300, "seen from %s" % eye)
