// The built-in look of a CelestialTileWorld's ground, buildings, trees and props. Copy it to start your own.
shader_type spatial;
render_mode specular_disabled, diffuse_lambert;

#include "tile.gdshaderinc"

void vertex() {
	UV = celestial_animate(UV, TIME);
	COLOR = celestial_shade(COLOR, OUTPUT_IS_SRGB);
}

void fragment() {
	vec4 art = celestial_art(UV, COLOR);
	if (art.a < 0.5) {
		discard;
	}
	ALBEDO = art.rgb;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
