@tool
extends "res://tests/support/planet_suite.gd"
## What the tile world suites share: the demo's tiles, and ways to paint with them.

const TILES = "res://demo/tile_world/tiles.tres"
const EVERYTHING = AABB(Vector3.ONE * -1e4, Vector3.ONE * 2e4)
const GRASS = Vector2i(0, 0)
const WATER = Vector2i(8, 0)
const WALL = Vector2i(1, 1)
const ROOF = Vector2i(1, 4)
const RIDGE = Vector2i(1, 3)
const PINE = Vector2i(4, 5)
const BUSH = Vector2i(4, 7)
const BARREL = Vector2i(8, 5)


## A source with a layer of grass, and an empty one above it. Its TileSet is its own.
func make_map(cells := Rect2i(0, 0, 12, 12), tile_set: TileSet = null) -> Node2D:
	var map := Node2D.new()
	map.visible = false
	tile_set = tile_set if tile_set else load(TILES).duplicate(true)
	for index: int in 2:
		var layer := TileMapLayer.new()
		layer.tile_set = tile_set
		layer.collision_enabled = false
		map.add_child(layer)
	paint(map.get_child(0), cells, GRASS)
	return add(map)


func paint(layer: TileMapLayer, cells: Rect2i, tile: Vector2i) -> void:
	for y: int in range(cells.position.y, cells.end.y):
		for x: int in range(cells.position.x, cells.end.x):
			layer.set_cell(Vector2i(x, y), 0, tile)


func paint_house(layer: TileMapLayer, corner: Vector2i, width: int, rows: Array) -> void:
	for row: int in rows.size():
		paint(layer, Rect2i(corner + Vector2i(0, row), Vector2i(width, 1)), rows[row])


func make_world(source: Node, properties := {}) -> CelestialTileWorld:
	var world := CelestialTileWorld.new()
	world.source = source
	for property: String in properties:
		world.set(property, properties[property])
	return add(world)


func settled_world(source: Node, properties := {}) -> CelestialTileWorld:
	var world := make_world(source, properties)
	check(world.settle(60_000), "the map settles")
	return world


func bounds_of(points: PackedVector3Array) -> AABB:
	var bounds := AABB(points[0], Vector3.ZERO) if points else AABB()
	for point: Vector3 in points:
		bounds = bounds.expand(point)
	return bounds
