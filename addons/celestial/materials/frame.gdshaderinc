// The planet's frame, and what every other include builds on.
#ifndef CELESTIAL_FRAME
#define CELESTIAL_FRAME

group_uniforms set_by_the_planet;
// Model space is the planet's frame, moved to this point near the camera.
uniform ivec3 celestial_anchor;
group_uniforms;

struct CelestialGround {
	vec3 color; // Ready for ALBEDO.
	vec3 normal; // Unit length, in the planet's frame.
	vec3 up; // Likewise.
	vec3 position; // In model space.
	float height; // Metres above the radius.
	float slope; // Degrees.
	float latitude; // Degrees.
	float moisture; // 0 to 1.
};

// From 1 at `low` to 0 at `high`. `smoothstep` is undefined with its edges swapped.
float celestial_fall(float low, float high, float value) {
	return 1.0 - smoothstep(low, high, value);
}

vec3 celestial_up(vec3 position) {
	return normalize(vec3(celestial_anchor) + position);
}

// Fills in what follows from the rest.
CelestialGround celestial_ground(vec3 color, vec3 normal, vec3 position, float height, float moisture) {
	vec3 up = celestial_up(position);
	float slope = degrees(acos(clamp(dot(normal, up), -1.0, 1.0)));
	return CelestialGround(color, normal, up, position, height, slope, degrees(asin(clamp(up.y, -1.0, 1.0))), moisture);
}

// A point's place in a pattern that repeats so many times a metre, give or take whole repeats.
// The anchor's part is a fixed-point product that wraps, so the pattern holds still on an Earth.
vec3 celestial_tiled(vec3 position, vec3 per_metre) {
	uvec3 turns = uvec3(celestial_anchor) * uvec3(fract(abs(per_metre)) * 4294967296.0);
	return position * per_metre + sign(per_metre) * vec3(turns >> 8u) / 16777216.0;
}

// The size of a pixel in the units of `value`. At a grazing angle it errs toward the sharp.
float celestial_footprint(vec3 across, vec3 down) {
	float longer = max(length(across), length(down));
	return max(sqrt(length(cross(across, down))), 0.35 * longer) + 1e-12;
}

// ALBEDO and EMISSION are sRGB in Compatibility, and linear elsewhere. These three convert.
vec3 celestial_from_srgb(vec3 color) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return color;
#else
	return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
#endif
}

vec3 celestial_to_linear(vec3 color) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// The cubic that the renderer itself uses.
	return color * (color * (color * 0.3053 + 0.6822) + 0.0125);
#else
	return color;
#endif
}

vec3 celestial_from_linear(vec3 color) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	vec3 guess = pow(max(color, 0.0), vec3(0.45));
	return max(guess - (celestial_to_linear(guess) - color) / (guess * (guess * 0.9159 + 1.3644) + 0.0125), 0.0);
#else
	return color;
#endif
}

// For `fragment()`: takes a normal from the planet's frame to NORMAL's.
#define CELESTIAL_TO_VIEW(normal) normalize(mat3(VIEW_MATRIX) * (mat3(MODEL_MATRIX) * (normal)))

#endif
