// What a CelestialTileWorld hands to its materials. VERTEX is in art pixels, and COLOR holds the
// tile's tint, face shading and ambient occlusion.

uniform sampler2D celestial_atlas : source_color, filter_nearest, repeat_disable;
// For each frame of an animated tile: its offset in the atlas, and the time at which it ends.
uniform vec3 celestial_frames[64];
uniform int celestial_frame_count = 0;
// Whether clear pixels of the art are holes in this surface.
uniform bool celestial_has_holes = false;

// Call it in vertex(): UV = celestial_animate(UV, TIME);
vec2 celestial_animate(vec2 uv, float time) {
	if (celestial_frame_count < 2) {
		return uv;
	}
	float phase = mod(time, celestial_frames[celestial_frame_count - 1].z);
	int frame = 0;
	while (frame < celestial_frame_count - 1 && phase >= celestial_frames[frame].z) {
		frame++;
	}
	return uv + celestial_frames[frame].xy;
}

// Call it in vertex(): COLOR = celestial_shade(COLOR, OUTPUT_IS_SRGB);
vec4 celestial_shade(vec4 color, bool is_srgb) {
	return is_srgb ? color : vec4(pow(color.rgb, vec3(2.2)), color.a);
}

// The art at a point, with its shade. Alpha is 1 where the surface has no holes.
vec4 celestial_art(vec2 uv, vec4 shade) {
	vec4 art = textureLod(celestial_atlas, uv, 0.0);
	return vec4(art.rgb * shade.rgb, celestial_has_holes ? art.a : 1.0);
}
