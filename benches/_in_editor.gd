@tool
extends "_bench.gd"
## Runs inside the editor for editor.gd. The editor draws its viewport, so only our own share of a frame is timed.

const FRAMES := 40


func _initialize() -> void:
	await process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await process_frame
	await create_timer(2.0).timeout
	EditorInterface.open_scene_from_path("res://addons/celestial/presets/earthlike.tscn")
	EditorInterface.set_main_screen_editor("3D")
	await process_frame
	var planet := EditorInterface.get_edited_scene_root() as Celestial
	EditorInterface.edit_node(planet)
	print("Started.")
	for slider: String in ["builder:warp", "radius", "atmosphere:density"]:
		planet.settle(PATIENCE_MS)
		var from: float = planet.get_indexed(slider)
		var times: Array[float] = []
		for frame: int in FRAMES:
			var time := milliseconds_for(planet.set_indexed.bind(slider, from + 0.002 * (frame + 1)))
			await process_frame
			times.append(time + planet.get_stats().frame_ms)
		report_frames("editor_slider_" + slider.replace(":", "_"), times)
	print("Finished.")
	quit()
