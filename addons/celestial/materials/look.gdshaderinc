// The built-in `fragment()` and `light()`. It knows nothing of where the ground comes from: first
// include something that has a `vertex()` and defines CELESTIAL_GROUND, as planet.gdshaderinc does.

#include "res://addons/celestial/materials/detail.gdshaderinc"
#include "res://addons/celestial/materials/daylight.gdshaderinc"

#ifndef CELESTIAL_FACET_COLOR
#define CELESTIAL_FACET_COLOR ground.color
#endif

group_uniforms set_by_the_planet;
uniform float celestial_grain;
uniform bool celestial_flat_shaded;
group_uniforms;

uniform vec3 albedo : source_color = vec3(1.0);
// Off paints the whole planet with `albedo`; on tints the baked colours with it.
uniform bool use_baked_color = true;
// What the noise builder's blue sea floor turns into where there is water over it.
uniform vec3 seabed : source_color = vec3(0.76, 0.7, 0.54);
uniform float roughness : hint_range(0.0, 1.0) = 0.95;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;
uniform float specular : hint_range(0.0, 1.0) = 0.15;
uniform vec3 emission : source_color = vec3(0.0);
uniform float emission_energy = 1.0;
uniform bool is_unshaded = false;

group_uniforms textures;
uniform bool use_textures = false;
uniform vec3 repeats_per_metre = vec3(1.0);
uniform vec3 texture_offset = vec3(0.0);
uniform float normal_scale = 1.0;
uniform vec4 roughness_channel = vec4(1.0, 0.0, 0.0, 0.0);
uniform vec4 metallic_channel = vec4(1.0, 0.0, 0.0, 0.0);
uniform bool emission_multiplies = false;
// In Compatibility a sampler takes a texture unit even if it is never read, so each can be left out.
#ifndef CELESTIAL_NO_TEXTURES
#ifndef CELESTIAL_NO_ALBEDO_TEXTURE
uniform sampler2D albedo_texture : source_color, hint_default_white, filter_linear_mipmap_anisotropic;
#endif
#ifndef CELESTIAL_NO_NORMAL_TEXTURE
uniform sampler2D normal_texture : hint_normal, filter_linear_mipmap_anisotropic;
#endif
#ifndef CELESTIAL_NO_ROUGHNESS_TEXTURE
uniform sampler2D roughness_texture : hint_default_white, filter_linear_mipmap_anisotropic;
#endif
#ifndef CELESTIAL_NO_METALLIC_TEXTURE
uniform sampler2D metallic_texture : hint_default_white, filter_linear_mipmap_anisotropic;
#endif
#ifndef CELESTIAL_NO_EMISSION_TEXTURE
uniform sampler2D emission_texture : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
#endif
#endif
group_uniforms;

void fragment() {
	CelestialGround ground = CELESTIAL_GROUND;
	vec3 across = dFdx(ground.position);
	vec3 down = dFdy(ground.position);
	float pixel = celestial_footprint(across, down);
	if (celestial_flat_shaded) {
		// In view space, where the numbers are small enough for an exact normal.
		vec3 facet = normalize(cross(dFdx(VERTEX) / pixel, dFdy(VERTEX) / pixel));
		facet = (dot(facet, VIEW) < 0.0 ? -facet : facet) * (mat3(VIEW_MATRIX) * mat3(MODEL_MATRIX));
		ground = celestial_ground(CELESTIAL_FACET_COLOR, facet, ground.position, ground.height, ground.moisture);
	}
	CelestialSurface surface = CelestialSurface(use_baked_color ? ground.color : vec3(1.0), ground.normal, roughness);
	float strength = use_baked_color && !celestial_flat_shaded ? celestial_grain : 0.0;
	if (celestial_has_sea && use_baked_color && celestial_grain > 0.0) {
		float close = celestial_fall(2.0, 8.0, pixel);
		float blue = smoothstep(-0.12, 0.03, surface.color.b - surface.color.r);
		surface.color = mix(surface.color, seabed, blue * close * celestial_fall(0.4, 0.8, ground.height));
		float wet = celestial_fall(0.1, 0.3, ground.height - celestial_sea_level) * close;
		surface.color *= 1.0 - 0.25 * wet;
		strength *= max(close, smoothstep(-0.1, 0.2, ground.height));
	} else {
#ifndef CELESTIAL_VOLUME
		strength *= smoothstep(-0.1, 0.2, ground.height);
#endif
	}
	float fray = 0.0;
	if (strength > 0.0) {
		CelestialGrain grain = celestial_grain_at(ground.position, pixel);
		surface = celestial_detailed(surface, ground, grain, pixel, strength);
		fray = grain.patches;
	}
#ifndef CELESTIAL_NO_LAYERS
	surface = celestial_layered(surface, ground, across, down, fray);
#endif
	surface.color *= albedo;

	vec3 glow = emission;
	float metal = metallic;
#ifndef CELESTIAL_NO_TEXTURES
	if (use_textures) {
		CelestialPlanes planes = celestial_planes(ground, across, down, repeats_per_metre);
		planes.at += texture_offset;
#ifdef CELESTIAL_TEXTURE_STREAMING
		int celestial_axis = planes.weights.x >= max(planes.weights.y, planes.weights.z) ? 0 : (planes.weights.y >= planes.weights.z ? 1 : 2);
		STREAMING_UV = celestial_flat(planes.at, celestial_axis);
#endif
#ifndef CELESTIAL_NO_ALBEDO_TEXTURE
		surface.color *= celestial_triplanar(albedo_texture, planes, false).rgb;
#endif
#ifndef CELESTIAL_NO_NORMAL_TEXTURE
		surface.normal = celestial_tilted(surface.normal, normal_scale * celestial_triplanar(normal_texture, planes, true).xyz);
#endif
#ifndef CELESTIAL_NO_ROUGHNESS_TEXTURE
		vec4 celestial_roughness_texel = celestial_triplanar(roughness_texture, planes, false);
		surface.rough *= dot(celestial_roughness_texel, roughness_channel);
#ifdef CELESTIAL_METALLIC_IN_ROUGHNESS_TEXTURE
		metal *= dot(celestial_roughness_texel, metallic_channel);
#endif
#endif
#ifndef CELESTIAL_NO_METALLIC_TEXTURE
		metal *= dot(celestial_triplanar(metallic_texture, planes, false), metallic_channel);
#endif
		vec3 texel = vec3(0.0);
#ifndef CELESTIAL_NO_EMISSION_TEXTURE
		texel = celestial_triplanar(emission_texture, planes, false).rgb;
#endif
		glow = emission_multiplies ? glow * texel : glow + texel;
	}
#endif
	NORMAL = CELESTIAL_TO_VIEW(surface.normal);
	ALBEDO = is_unshaded ? vec3(0.0) : surface.color;
	EMISSION = is_unshaded ? surface.color : glow * emission_energy;
	ROUGHNESS = surface.rough;
	METALLIC = is_unshaded ? 0.0 : metal;
	SPECULAR = is_unshaded ? 0.0 : specular;
#ifdef CELESTIAL_VOLUME
	CELESTIAL_OCCLUDE(ground);
#endif
	CELESTIAL_FINISH(ground);
}
