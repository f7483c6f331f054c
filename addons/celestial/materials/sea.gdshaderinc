// The sea: a sphere whose waves bend its light and leave its shape alone. Points are in model space.
#ifndef CELESTIAL_SEA
#define CELESTIAL_SEA

#include "res://addons/celestial/materials/clouds.gdshaderinc"
#include "res://addons/celestial/materials/depth.gdshaderinc"

group_uniforms set_by_the_planet;
#ifdef CELESTIAL_NO_SEA
const bool celestial_has_sea = false;
#else
uniform bool celestial_has_sea;
#endif
// Metres that the surface is above the radius, and that the anchor is above the surface.
uniform float celestial_sea_level;
uniform float celestial_anchor_height;
// The waves' strength, the longest one's length, and their speed; the amount of foam.
uniform vec4 celestial_waves;
// The shallow colour's w is the clarity in metres. The deep one's is the depth of the shelf that shows from orbit.
uniform vec4 celestial_shallows;
uniform vec4 celestial_deeps;
// Its w is the fog for each metre.
uniform vec4 celestial_underwater;
group_uniforms;

// A point as air.gdshaderinc wants it.
vec3 celestial_centred(vec3 position) {
	return (vec3(celestial_anchor) + position) / celestial_sea_radius;
}

// Metres above the sea. No two large numbers are subtracted, so it is good to a millimetre on an Earth.
float celestial_above_sea(vec3 position) {
	vec3 anchor = vec3(celestial_anchor);
	return celestial_anchor_height + dot(position, 2.0 * anchor + position) / max(length(anchor + position) + length(anchor), 1e-6);
}

// Metres along a ray to where it enters and leaves the sea. Both are negative if it misses.
vec2 celestial_sea_span(vec3 from, vec3 ray) {
	vec3 centred = celestial_centred(from);
	float height = celestial_above_sea(from) / celestial_sea_radius;
	if (height > 0.5) {
		return celestial_span(centred, ray, 1.0) * celestial_sea_radius;
	}
	float middle = -dot(centred, ray);
	float product = height * (height + 2.0);
	if (middle * middle <= product) {
		return vec2(-1.0);
	}
	float larger = middle + (middle < 0.0 ? -1.0 : 1.0) * sqrt(middle * middle - product);
	return vec2(min(larger, product / larger), max(larger, product / larger)) * celestial_sea_radius;
}

// Past this many metres ahead, the depth texture cannot find the shore, so the ground draws its own sea.
float celestial_sea_handover(mat4 projection) {
	return min(celestial_sharp_depth(projection), 50.0 * sqrt(celestial_sea_radius));
}

// What a metre of water takes from light.
vec3 celestial_absorption() {
	vec3 hue = celestial_shallows.rgb / max(max(celestial_shallows.r, celestial_shallows.g), max(celestial_shallows.b, 1e-6));
	return (0.25 - 0.45 * log(max(hue, 0.02))) / celestial_shallows.w;
}

// Radians that a cycle of about `rate` a second has turned. A whole number fit TIME's hour.
float celestial_cycle(float rate) {
	return TAU * fract(round(rate * celestial_waves.z * 3600.0) * (TIME / 3600.0));
}

// The waves' slope, and in w the variance of the slopes that are too fine for a pixel.
// Each wave is pushed about by the ones before it, so the sum never repeats.
vec4 celestial_swell(vec3 position, vec3 up, float pixel) {
	const int WAVES = 22;
	float steepness = 0.062 * celestial_waves.x;
	float size = celestial_waves.y;
	vec3 slope = vec3(0.0);
	float shown = 0.0;
	if (size > 2.0 * pixel) {
		int power = int(ceil(log2(size)));
		vec4 gusts = celestial_octave(position, power);
		vec4 groups = celestial_octave(position, power - 1);
		vec3 push = (gusts.xyz * 0.3 + groups.xyz * 0.08) * size;
		for (int wave = 0; wave < WAVES && size > 2.0 * pixel; wave++) {
			float north = 2.0 * fract(float(wave) * 0.7549 + 0.3) - 1.0;
			vec3 heading = vec3(sqrt(1.0 - north * north) * vec2(cos(float(wave) * 2.4), sin(float(wave) * 2.4)), north);
			float phase = TAU * dot(celestial_tiled(position, heading / size) + push * heading / size, vec3(1.0));
			phase -= celestial_cycle(0.7 * inversesqrt(size));
			float crest = exp(sin(phase) - 1.0) * cos(phase);
			float fade = smoothstep(2.0, 5.0, size / pixel);
			// Each wave comes in groups of its own, and the longest are gentle, or they would show as stripes.
			float gust = (1.0 + 0.75 * sin(4.0 * gusts.w * heading.x + 4.0 * groups.w * heading.y + float(wave))) * min(0.4 + 0.12 * float(wave), 1.0);
			slope += heading * crest * 2.2 * steepness * fade * gust;
			push -= heading * crest * size * 0.09 * fade;
			shown += fade;
			size *= 0.82;
		}
	}
	return vec4(slope - up * dot(slope, up), 0.0005 + 0.33 * steepness * steepness * (float(WAVES) - shown));
}

// Surf that rolls in over the last metre of depth, and breaks into lace.
float celestial_foam(vec3 position, float depth, float pixel) {
	float reach = 0.75 * celestial_waves.w;
	if (depth >= reach) {
		return 0.0;
	}
	float shore = 1.0 - depth / reach;
	float patches = celestial_octave(position, 2).w;
	float surge = fract(1.6 * shore + 0.45 * patches - celestial_cycle(0.12) / TAU);
	float amount = shore * (0.25 + 0.75 * surge * surge * celestial_fall(0.93, 1.0, surge)) + 0.6 * smoothstep(0.86, 0.97, shore);
	vec4 cells = celestial_octave(position, -2);
	float lace = abs(cells.w + 0.45 * celestial_octave(position + 0.05 * cells.xyz, -4).w);
	float close = smoothstep(0.0, 0.25, 0.8 * amount - 0.12 - lace);
	return mix(close, min(amount, 1.0) * 0.7, smoothstep(0.03, 0.3, pixel)) * celestial_fall(1.0, 12.0, pixel) * 0.9;
}

// The depth over which the colour goes from shallow to deep. From orbit it spans the shelf.
float celestial_colour_depth(float away) {
	return celestial_shallows.w * 0.7 + min(2e-4 * away, celestial_deeps.w);
}

// The sea from above, where a ray meets it at `position`, `away` metres from the eye. What the ray
// hits next is `depth` below the surface and `path` farther on.
CelestialVeil celestial_sea(vec3 position, vec3 ray, vec3 sun, float away, float depth, float path, float pixel) {
	vec3 up = celestial_up(position);
	float steep = max(-dot(ray, up), 1e-3);
	vec4 swell = celestial_swell(position, up, pixel / pow(max(steep, 0.004), 0.88));
	vec3 normal = normalize(up - swell.xyz * (0.35 + 0.65 * smoothstep(0.0, 1.0, depth)));
	float spread = sqrt(swell.w);
	// At a grazing angle it is the waves' near faces that show.
	float facing = clamp(max(-dot(ray, normal), 0.0) + 0.9 * spread * (1.0 - steep), 0.0, 1.0);
	float mirror = 0.02 + 0.98 * pow(1.0 - facing, 5.0);

	vec2 daytime = vec2(dot(up, sun), 0.0);
	vec3 direct = celestial_sunshine(daytime) * celestial_cloud_shadow(up, sun, pixel / celestial_sea_radius) * celestial_sun_color;
	vec3 skylight = celestial_skylight(daytime) * celestial_sun_color;
	vec3 light = direct * max(dot(normal, sun), 0.0) + skylight;

	float deepness = 1.0 - exp(-max(depth, 0.12 * path) / celestial_colour_depth(away));
	// Refraction steepens a grazing ray.
	path = mix(min(path, 1.5 * depth), path, 0.3);
	float murk = 1.0 - exp(-path / celestial_shallows.w);
	vec3 body = mix(0.55 * celestial_shallows.rgb, celestial_deeps.rgb, deepness) * light * murk;

	vec3 bounced = reflect(ray, normal);
	float rise = dot(bounced, up);
	vec3 reflected = celestial_sky(up, normalize(bounced + up * (abs(rise) - rise + 0.02 + 1.2 * spread)), sun) * mirror;
	if (celestial_sun != vec3(0.0)) {
		// Beckmann's distribution, over the slopes that the pixel hides.
		vec3 halfway = normalize(sun - ray + up * 1e-6);
		float aligned = max(dot(halfway, normal), 1e-2);
		aligned *= aligned;
		float facets = exp((aligned - 1.0) / (aligned * swell.w * 1.5)) / (1.5 * swell.w * aligned * aligned);
		float glint = facets * (0.02 + 0.98 * pow(1.0 - max(dot(halfway, sun), 0.0), 5.0)) / (4.0 * max(facing, 0.15));
		reflected += direct * glint / (1.0 + glint / 6.0);
	}
	CelestialVeil sea = CelestialVeil(exp(-celestial_absorption() * path) * (1.0 - murk) * (1.0 - mirror), body * (1.0 - mirror) + reflected);
	float foam = celestial_foam(position, max(depth, 0.02 * path), pixel);
	sea = celestial_over(CelestialVeil(vec3(1.0 - foam), foam * 0.9 * (light + 0.15 * direct)), sea);
	return celestial_faded(sea, smoothstep(0.0, 0.03, max(depth, 0.02 * path)));
}

// The net of light that the waves throw on what is under them. It is 1 on average.
float celestial_caustics(vec3 position, float depth, float pixel) {
	float strength = min(celestial_waves.x, 1.0) * smoothstep(0.0, 0.7, depth) * celestial_fall(0.05, 0.4, pixel);
	if (strength <= 0.0) {
		return 1.0;
	}
	float turn = celestial_cycle(0.05);
	vec3 sway = vec3(sin(turn), cos(turn), sin(2.0 * turn));
	vec4 first = celestial_octave(position + sway, -1);
	float second = celestial_octave(position - sway + 0.12 * first.xyz, 0).w;
	vec2 lines = exp(-vec2(9.0, 12.0) * abs(vec2(first.w + 0.4 * second, second + 0.3 * first.w)));
	return 1.0 + strength * (0.8 * (lines.x + lines.y) + 2.0 * lines.x * lines.y - 0.33);
}

#endif
