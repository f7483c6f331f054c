extends RefCounted
## A furnished scene of each terrain node, with seeds and sizes that no other benchmark has.
##
## Each method returns the node, and then the resources and nodes that shape it.

const Bench = preload("_bench.gd")
const SIZES: Array[String] = ["small", "large"]
const TOWN := preload("res://demo/tile_world/millbrook.tscn")

var _bench: Bench
var _is_large: bool
var _nodes: Array[Node] = []


func _init(bench: Bench, is_large: bool) -> void:
	_bench = bench
	_is_large = is_large


func clear() -> void:
	for node: Node in _nodes:
		node.free()


## Of 10 m, or of 60,000 km. The far side of it is an elevation map.
func planet() -> Array:
	var unit := 1.0 if _is_large else 0.05
	var noise: CelestialNoiseBuilder = _bench.with(CelestialNoiseBuilder.new(), {"seed": 4242})
	var island := load("res://addons/celestial/examples/heightmap/island.tres").duplicate()
	_bench.with(island, {"base": noise, "exaggeration": unit * unit})
	var mask := CelestialScatterMask.new()
	var layer: CelestialScatterLayer = _bench.with(CelestialScatterLayer.new(), {"mesh": BoxMesh.new(), "mask": mask})
	_bench.with(layer, {"min_height": -1e6, "density": 0.2, "scale": unit, "collision_shape": BoxShape3D.new()})
	var coat := CelestialTextureLayer.new()
	var node := _bench.add_planet({"radius": 6e7 if _is_large else 10.0, "builder": island})
	node.scatter_layers = [layer]
	node.texture_layers = [coat]
	_nodes.append(node)
	var place := node.geodetic_of(Vector3(20, 0, -40) * unit)
	var pin: CelestialPin = _bench.with(CelestialPin.new(), {"latitude": place[0], "longitude": place[1]})
	var stamp: CelestialStamp = _bench.with(CelestialStamp.new(), {"radius": 10.0 * unit, "falloff": 10.0 * unit})
	var road: CelestialRoad = _bench.with(CelestialRoad.new(), {"width": 6.0 * unit, "falloff": 6.0 * unit})
	road.curve = Curve3D.new()
	for point: Vector3 in [Vector3.ZERO, Vector3(30, 0, 10), Vector3(60, 0, -20)]:
		road.curve.add_point(point * unit)
	var anchor := CelestialAnchor.new()
	for child: Node in [stamp, road, anchor]:
		pin.add_child(child)
	node.add_child(pin)
	return [node, noise, island, node.water, node.atmosphere, layer, mask, coat, pin, stamp, road, anchor]


## Of 32 m, or endless and seen for 5 km.
func volume() -> Array:
	var noise: CelestialNoiseField = _bench.with(CelestialNoiseField.new(), {"seed": 4242})
	var shape := CelestialShapeField.new()
	var both: CelestialCombinedField = _bench.with(CelestialCombinedField.new(), {"operands": [noise, shape]})
	var node: CelestialVolume = _bench.with(CelestialVolume.new(), {"field": both, "view_distance": 5000.0})
	node.bounds = AABB() if _is_large else AABB().grow(16.0)
	_bench.camera.transform = Transform3D(Basis.IDENTITY, Vector3(0, 30, 20))
	return [_add(node), noise, shape, both]


## The demo's town, or 400 by 400 cells of it.
func tile_world() -> Array:
	var map: Node2D = TOWN.instantiate()
	_nodes.append(map)
	if _is_large:
		map = repeated(map, 400)
		_nodes.append(map)
	_bench.camera.transform = Transform3D(Basis.IDENTITY, Vector3(20, 10, 40))
	return [_add(_bench.with(CelestialTileWorld.new(), {"source": map}))]


## A square map of copies of a town.
static func repeated(town: Node, size: int) -> Node2D:
	var map := Node2D.new()
	var used := (town.get_child(0) as TileMapLayer).get_used_rect()
	for original: TileMapLayer in town.get_children():
		var layer := TileMapLayer.new()
		layer.name = original.name
		layer.tile_set = original.tile_set
		for y: int in size:
			for x: int in size:
				var from := used.position + Vector2i(x, y) % used.size
				if original.get_cell_source_id(from) >= 0:
					layer.set_cell(Vector2i(x, y), 0, original.get_cell_atlas_coords(from))
		map.add_child(layer)
	return map


func _add(node: Node) -> Node:
	_bench.root.add_child(node)
	_nodes.push_front(node)
	return node
