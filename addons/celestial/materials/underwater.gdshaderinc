// What an eye under the sea sees: fog, shafts of light, and the sky through the surface.
#ifndef CELESTIAL_UNDERWATER
#define CELESTIAL_UNDERWATER

#include "res://addons/celestial/materials/sea.gdshaderinc"

// The water along `path` metres of a ray. If `surfaces`, it ends at the surface.
CelestialVeil celestial_submerged(vec3 from, vec3 ray, vec3 sun, float path, bool surfaces, float pixel, float jitter) {
	vec3 up = celestial_up(from + vec3(0.0, 1e-6, 0.0));
	vec2 daytime = vec2(dot(up, sun), 0.0);
	vec3 direct = celestial_sunlight(daytime) * celestial_sun_color;
	vec3 light = direct * sqrt(max(daytime.x, 0.0)) + celestial_skylight(daytime) * celestial_sun_color;
	vec3 hue = celestial_underwater.rgb / max(max(celestial_underwater.r, celestial_underwater.g), max(celestial_underwater.b, 1e-6));
	vec3 through = exp(-celestial_underwater.w * path * (1.0 - 0.45 * log(max(hue, 0.02))));

	// The fog is lit as it is about half as far off as one can see.
	float lit_at = min(0.5 * path, 0.7 / max(celestial_underwater.w, 1e-3));
	float depth = max(-celestial_above_sea(from) - dot(ray, up) * lit_at, 0.0);
	vec3 beam = -refract(-sun, up, 0.75);
	vec3 fog = celestial_underwater.rgb * light * exp(-celestial_absorption() * 0.6 * depth);
	float shafts = 0.0;
	vec3 sway = vec3(sin(celestial_cycle(0.03)), cos(celestial_cycle(0.03)), 0.0) * 1.5;
	for (int index = 0; index < 6; index++) {
		vec3 point = from + ray * min(path, 14.0) * (float(index) + jitter) / 6.0;
		shafts += smoothstep(0.1, 0.7, celestial_octave(point - beam * celestial_above_sea(point) / max(dot(beam, up), 0.5) + sway, 0).w);
	}
	float sunward = 0.5 + 0.5 * dot(ray, beam);
	fog *= 0.55 + sunward * sunward * (0.75 + 0.3 * shafts * min(celestial_waves.x, 1.0));
	CelestialVeil water = CelestialVeil(through, fog * (1.0 - through));
	if (!surfaces) {
		return water;
	}
	vec3 position = from + ray * path;
	up = celestial_up(position);
	vec3 normal = normalize(up - 1.5 * celestial_swell(position, up, pixel / max(dot(ray, up), 0.05)).xyz);
	// Outside Snell's window the surface mirrors the depths.
	float facing = dot(ray, normal);
	float window = smoothstep(0.64, 0.76, facing);
	vec3 beyond = fog * (0.45 + 1.5 * smoothstep(-0.1, 0.7, facing) * facing) * (1.0 - window);
	if (window > 0.0) {
		vec3 bent = normalize(refract(ray, -normal, 1.33) + ray * 0.05);
		float glow = celestial_sun == vec3(0.0) ? 0.0 : 0.06 / (1.012 - dot(bent, sun));
		beyond += window * (celestial_sky(up, bent, sun) * 1.4 + direct * glow);
	}
	return celestial_over(water, CelestialVeil(vec3(0.3 * window), beyond));
}

#endif
