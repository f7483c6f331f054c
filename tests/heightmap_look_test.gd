extends "res://tests/support/planet_suite.gd"
## What a colour map puts on screen.

const RUNS = ["forward_plus"]


func test_a_color_map_shows_and_follows_its_texture():
	make_camera()
	var builder := CelestialHeightmapBuilder.new()
	builder.heightmap_file = "res://demo/earth/earth_etopo5_2160x1080.png"
	var image := Image.create_empty(64, 32, true, Image.FORMAT_RGB8)
	image.fill(Color.RED)
	image.compress(Image.COMPRESS_S3TC)
	builder.color_map = ImageTexture.create_from_image(image)
	var planet := make_planet({"builder": builder})
	var seen := centre_of(await settled_picture(planet))
	check(seen.r > 0.8 and seen.g < 0.2, "a compressed texture is red: %s" % seen)

	var texture := GradientTexture2D.new()
	texture.gradient = Gradient.new()
	builder.color_map = texture
	await settled_picture(planet)
	var green := Gradient.new()
	green.colors = [Color.GREEN, Color.GREEN]
	texture.gradient = green
	await frames(1)
	seen = centre_of(await settled_picture(planet))
	check(seen.g > 0.8 and seen.r < 0.2, "an edited texture is green: %s" % seen)

	# A texture does not always pass on the changes of what it holds.
	green.colors = [Color.BLUE, Color.BLUE]
	builder.reload()
	seen = centre_of(await settled_picture(planet))
	check(seen.b > 0.8 and seen.g < 0.2, "a reloaded texture is blue: %s" % seen)
