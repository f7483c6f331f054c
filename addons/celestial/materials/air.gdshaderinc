// Light in the air, after Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering
// Technique" (2020). Points are relative to the planet's centre, in units of the sea's radius.
// Light is in ALBEDO's units: what a white surface that faces it would show.
#ifndef CELESTIAL_AIR
#define CELESTIAL_AIR

#include "res://addons/celestial/materials/frame.gdshaderinc"

group_uniforms set_by_the_planet;
// Metres from the centre to the sea's surface, or to the radius if there is no sea.
uniform float celestial_sea_radius = 1.0;
// Toward the sun, in the planet's frame. Zero if the scene has none.
uniform vec3 celestial_sun;
uniform vec3 celestial_sun_color;
// The air's height, 0 if there is none; the scale heights of gas and of dust; how clear near ground is.
#ifdef CELESTIAL_NO_AIR
const vec4 celestial_air = vec4(0.0);
#else
uniform vec4 celestial_air;
// Sunlight, light that was scattered more than once, and skylight on level ground, one below the other.
uniform sampler2D celestial_air_tables : filter_linear, repeat_disable;
#endif
// Scattering at sea level. The gas's w is the sky's brightness, and the dust's is its extinction.
uniform vec4 celestial_gas;
uniform vec4 celestial_dust;
group_uniforms;

// What lies along a ray does this to what is behind it: behind * through + added.
struct CelestialVeil {
	vec3 through;
	vec3 added;
};

CelestialVeil celestial_over(CelestialVeil front, CelestialVeil back) {
	return CelestialVeil(front.through * back.through, front.added + front.through * back.added);
}

CelestialVeil celestial_faded(CelestialVeil veil, float share) {
	return CelestialVeil(mix(vec3(1.0), veil.through, share), veil.added * share);
}

// Where a ray enters and leaves a sphere about the centre. Both are negative if it misses.
vec2 celestial_span(vec3 from, vec3 ray, float reach) {
	float middle = -dot(from, ray);
	float nearest = length(from + ray * middle);
	return nearest < reach ? middle + vec2(-1.0, 1.0) * sqrt((reach - nearest) * (reach + nearest)) : vec2(-1.0);
}

// With no sun, it is noon wherever the eye is.
vec3 celestial_sun_for(vec3 eye) {
	return celestial_sun == vec3(0.0) ? normalize(eye + vec3(0.0, 1e-9, 0.0)) : celestial_sun;
}

// How far a light is above a point's horizon, as a difference of cosines, and the point's height.
vec2 celestial_daytime(vec3 point, vec3 light) {
	float reach = max(length(point), 1e-6);
	float height = max(reach - 1.0, 0.0);
	return vec2(dot(point, light) / reach + sqrt(height * (height + 2.0)) / (height + 1.0), height);
}

// The core's `sky::tables` fills these, and has the same mapping.
vec3 celestial_air_table(vec2 daytime, float table) {
#ifdef CELESTIAL_NO_AIR
	return vec3(0.0);
#else
	vec2 at = vec2(0.5 + sign(daytime.x) * sqrt(abs(daytime.x) / 8.0), sqrt(min(daytime.y / celestial_air.x, 1.0)));
	return textureLod(celestial_air_tables, (at * vec2(63.0, 15.0) + vec2(0.5, 0.5 + 16.0 * table)) / vec2(64.0, 48.0), 0.0).rgb;
#endif
}

// The share of a distant light that gets past the planet and through its air.
vec3 celestial_sunlight(vec2 daytime) {
	return smoothstep(-0.012, 0.012, daytime.x) * (celestial_air.x > 0.0 ? celestial_air_table(daytime, 0.0) : vec3(1.0));
}

// The sky is brightened toward dusk, as an eye would adapt to it.
float celestial_adaptation(vec2 daytime) {
	return 1.0 + 1.3 * celestial_fall(0.0, 0.35, daytime.x);
}

// The same on a surface, where the eye's adaptation makes up for some of the loss, but none of the reddening.
vec3 celestial_sunshine(vec2 daytime) {
	vec3 light = celestial_sunlight(daytime);
	float kept = max(max(light.r, light.g), max(light.b, 1e-6)) / max(smoothstep(-0.012, 0.012, daytime.x), 1e-6);
	return light * clamp(1.0 / kept, 1.0, celestial_adaptation(daytime));
}

// The share of it that reaches level ground by way of the sky.
vec3 celestial_skylight(vec2 daytime) {
	return celestial_air.x > 0.0 ? celestial_air_table(daytime, 2.0) * celestial_gas.w * pow(celestial_adaptation(daytime), 1.5) * 0.6 : vec3(0.0);
}

// The air along `span` of a ray. `parts` gets the same for the air before each of two `marks`.
CelestialVeil celestial_march(
		vec3 from, vec3 ray, vec2 span, vec3 sun, int steps, float thickness, vec2 marks, out CelestialVeil parts[2]) {
	float facing = dot(ray, sun);
	// Pi times the phase functions: Rayleigh's, and two lobes of Henyey and Greenstein's.
	vec3 gas_phase = celestial_gas.rgb * 0.1875 * (1.0 + facing * facing);
	vec3 dust_phase = celestial_dust.rgb * (0.012 * pow(1.7225 - 1.7 * facing, -1.5) + 0.13 * pow(1.25 - facing, -1.5));
	// Seen from space, a small planet's air is drawn in, or it would be as wide as the planet.
	float drawn_in = 1.0 + min(8.0 * celestial_air.y, 0.45) * smoothstep(0.4, 2.5, (length(from) - 1.0) / celestial_air.x);
	vec2 falloff = -drawn_in / celestial_air.yz;
	vec2 at_top = exp(falloff * celestial_air.x);
	// Steps are shortest where the ray is lowest.
	float lowest = clamp(-dot(from, ray), span.x, span.y);
	vec2 ends = vec2(-sqrt(lowest - span.x), sqrt(span.y - lowest));
	CelestialVeil veil = CelestialVeil(vec3(1.0), vec3(0.0));
	parts[0] = veil;
	parts[1] = veil;
	float start = span.x;
	for (int index = 1; index <= steps; index++) {
		float root = mix(ends.x, ends.y, float(index) / float(steps));
		float end = lowest + root * abs(root);
		float stride = max(end - start, 1e-12);
		vec2 daytime = celestial_daytime(from + ray * (start + 0.5 * stride), sun);
		vec2 amount = max(exp(falloff * daytime.y) - at_top, 0.0) * stride * thickness;
		vec3 depth = celestial_gas.rgb * amount.x + celestial_dust.w * amount.y + 1e-9;
		vec3 scattered = celestial_sunlight(daytime) * (gas_phase * amount.x + dust_phase * amount.y);
		scattered += celestial_air_table(daytime, 1.0) * (celestial_gas.rgb * amount.x + celestial_dust.rgb * amount.y);
		vec3 through = exp(-depth);
		vec3 escaping = mix((1.0 - through) / depth, 1.0 - 0.5 * depth, lessThan(depth, vec3(0.01)));
		CelestialVeil slice = CelestialVeil(through, scattered * escaping * celestial_gas.w * celestial_adaptation(daytime) * celestial_sun_color);
		vec2 shares = clamp((marks - start) / stride, 0.0, 1.0);
		parts[0] = celestial_over(parts[0], celestial_faded(slice, shares.x));
		parts[1] = celestial_over(parts[1], celestial_faded(slice, shares.y));
		veil = celestial_over(veil, slice);
		start = end;
	}
	return veil;
}

// Rolls bright light off toward the sun's own, since many scenes have no tone mapping.
vec3 celestial_shoulder(vec3 light) {
	float most = 1.15 * max(max(celestial_sun_color.r, celestial_sun_color.g), max(celestial_sun_color.b, 1e-6));
	return light * inversesqrt(1.0 + light * light / (most * most));
}

// A quick look at the clear sky from a point inside the air, for reflections.
vec3 celestial_sky(vec3 from, vec3 ray, vec3 sun) {
	if (celestial_air.x <= 0.0) {
		return vec3(0.0);
	}
	CelestialVeil parts[2];
	vec2 span = vec2(0.0, max(celestial_span(from, ray, 1.0 + celestial_air.x).y, 0.0));
	CelestialVeil veil = celestial_march(from, ray, span, sun, 4, 1.0, vec2(0.0), parts);
	return celestial_shoulder(veil.added);
}

#endif
