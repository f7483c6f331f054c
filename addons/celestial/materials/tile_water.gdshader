// The built-in look of a CelestialTileWorld's water: its own art, with ripples that catch the light.
shader_type spatial;

#include "tile.gdshaderinc"

uniform float ripple_strength : hint_range(0.0, 1.0) = 0.07;

varying vec2 map_pixel;

void vertex() {
	UV = celestial_animate(UV, TIME);
	COLOR = celestial_shade(COLOR, OUTPUT_IS_SRGB);
	map_pixel = VERTEX.xz;
}

void fragment() {
	vec4 art = celestial_art(UV, COLOR);
	if (art.a < 0.25) {
		discard;
	}
	// The ripples keep to the art's pixels.
	vec2 at = floor(map_pixel);
	vec2 slope = vec2(
		sin(0.31 * at.x + 1.3 * TIME + 2.0 * sin(0.17 * at.y)),
		sin(0.53 * at.y - 1.1 * TIME + 2.0 * sin(0.13 * at.x)));
	NORMAL = normalize(NORMAL + ripple_strength * mat3(VIEW_MATRIX) * vec3(slope.x, 0.0, slope.y));
	ALBEDO = art.rgb;
	ROUGHNESS = 0.25;
	SPECULAR = 0.3;
}
