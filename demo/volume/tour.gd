extends "../shared/tour_guide.gd"
## Shows the ground with each extractor.

const Switcher = preload("switcher.gd")

@export var switcher: Switcher


func _go() -> void:
	for extractor: int in Switcher.NAMES.size():
		switcher.volume.extractor = extractor
		for each: CelestialVolume in owner.find_children("*", "CelestialVolume"):
			each.settle(120_000)
		await _save_picture(Switcher.NAMES[extractor].to_snake_case())
