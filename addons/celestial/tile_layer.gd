@tool
extends TileMapLayer
## Tells a [CelestialTileWorld] which cells were painted. Attach it to a layer of 10,000 cells or more,
## which is too large to be watched. A script of your own can extend it.

## The cells that changed since the last frame.
signal cells_changed(cells: Array[Vector2i])


func _update_cells(coords: Array[Vector2i], _forced_cleanup: bool) -> void:
	if not coords.is_empty():
		cells_changed.emit(coords)
