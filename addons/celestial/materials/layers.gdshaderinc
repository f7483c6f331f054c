// Triplanar textures, and the planet's `texture_layers`.
#ifndef CELESTIAL_LAYERS
#define CELESTIAL_LAYERS

#include "res://addons/celestial/materials/noise.gdshaderinc"

#if defined(CELESTIAL_NO_LAYERS) && !defined(CELESTIAL_NO_LAYER_TEXTURES)
#define CELESTIAL_NO_LAYER_TEXTURES
#endif

group_uniforms set_by_the_planet;
#ifndef CELESTIAL_NO_LAYER_TEXTURES
uniform sampler2DArray celestial_layer_textures : filter_linear_mipmap_anisotropic, repeat_enable;
#endif
uniform int celestial_layer_count;
// Four for each layer: the tint in sRGB, and the roughness; the limits of height and slope; the slices
// of albedo, normal and roughness, or -1; repeats a metre, the two blends, and the normal's strength.
uniform vec4 celestial_layers[32];
group_uniforms;

// What `fragment()` will write. The normal is in the planet's frame.
struct CelestialSurface {
	vec3 color;
	vec3 normal;
	float rough;
};

// A point's place in a triplanar texture, its change over a pixel, and each plane's weight.
struct CelestialPlanes {
	vec3 at;
	vec3 across;
	vec3 down;
	vec3 weights;
};

// `across` and `down` are the position's derivatives, so this may be used in a branch.
CelestialPlanes celestial_planes(CelestialGround ground, vec3 across, vec3 down, vec3 per_metre) {
	vec3 weights = abs(ground.normal);
	weights = max(weights - 0.72 * max(weights.x, max(weights.y, weights.z)), 0.0);
	weights /= dot(weights, vec3(1.0));
	return CelestialPlanes(celestial_tiled(ground.position, per_metre), across * per_metre, down * per_metre, weights);
}

// The plane that faces along `axis`, with the texture's top to the north.
vec2 celestial_flat(vec3 at, int axis) {
	return axis == 0 ? vec2(at.z, -at.y) : (axis == 1 ? at.xz : vec2(at.x, -at.y));
}

// The tilt that a texel of a normal map gives on that plane.
vec3 celestial_tilt(vec2 texel, int axis) {
	vec2 tilt = texel * 2.0 - 1.0;
	tilt *= inversesqrt(max(1.0 - dot(tilt, tilt), 0.05));
	return axis == 0 ? vec3(0.0, tilt.y, tilt.x) : (axis == 1 ? vec3(tilt.x, 0.0, -tilt.y) : vec3(tilt, 0.0));
}

vec3 celestial_tilted(vec3 normal, vec3 tilt) {
	return normalize(normal + tilt - normal * dot(tilt, normal));
}

#define CELESTIAL_TEXEL(source, place, planes, axis) textureGrad(source, place, celestial_flat(planes.across, axis), celestial_flat(planes.down, axis))

// With `is_normal_map` the result is a tilt, for `celestial_tilted`.
vec4 celestial_triplanar(sampler2D source, CelestialPlanes planes, bool is_normal_map) {
	vec4 sum = vec4(0.0);
	for (int axis = 0; axis < 3; axis++) {
		if (planes.weights[axis] > 0.0) {
			vec4 texel = CELESTIAL_TEXEL(source, celestial_flat(planes.at, axis), planes, axis);
			sum += planes.weights[axis] * (is_normal_map ? vec4(celestial_tilt(texel.xy, axis), 0.0) : texel);
		}
	}
	return sum;
}

vec3 celestial_slice(float slice, CelestialPlanes planes, bool is_normal_map) {
#ifdef CELESTIAL_NO_LAYER_TEXTURES
	return vec3(is_normal_map ? 0.0 : 1.0);
#else
	if (slice < 0.0) {
		return vec3(is_normal_map ? 0.0 : 1.0);
	}
	vec3 sum = vec3(0.0);
	for (int axis = 0; axis < 3; axis++) {
		if (planes.weights[axis] > 0.0) {
			vec3 place = vec3(celestial_flat(planes.at, axis), slice);
			vec3 texel = CELESTIAL_TEXEL(celestial_layer_textures, place, planes, axis).rgb;
			sum += planes.weights[axis] * (is_normal_map ? celestial_tilt(texel.xy, axis) : texel);
		}
	}
	return sum;
#endif
}

// Paints the layers over `surface`, the last on top. `fray`, about -1 to 1, roughens their borders.
CelestialSurface celestial_layered(CelestialSurface surface, CelestialGround ground, vec3 across, vec3 down, float fray) {
	CelestialSurface sum = CelestialSurface(vec3(0.0), vec3(0.0), 0.0);
	float left = 1.0;
	for (int layer = celestial_layer_count - 1; layer >= 0 && left > 0.0; layer--) {
		vec4 limits = celestial_layers[4 * layer + 1];
		vec4 sizes = celestial_layers[4 * layer + 3];
		vec2 here = vec2(ground.height, ground.slope);
		vec2 inside = smoothstep(-0.5, 0.5, min(here - limits.xz, limits.yw - here) / sizes.yz + 0.3 * fray);
		float share = left * inside.x * inside.y;
		if (share > 0.0) {
			vec4 tint = celestial_layers[4 * layer];
			vec3 slices = celestial_layers[4 * layer + 2].xyz;
			CelestialPlanes planes = celestial_planes(ground, across, down, sizes.xxx);
			sum.color += share * celestial_from_srgb(tint.rgb) * celestial_from_srgb(celestial_slice(slices.x, planes, false));
			sum.normal += share * celestial_tilted(ground.normal, sizes.w * celestial_slice(slices.y, planes, true));
			sum.rough += share * tint.a * celestial_slice(slices.z, planes, false).r;
			left -= share;
		}
	}
	return CelestialSurface(sum.color + left * surface.color, normalize(sum.normal + left * surface.normal), sum.rough + left * surface.rough);
}

#endif
