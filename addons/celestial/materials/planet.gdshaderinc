// All of a planet's vertex work, and what was baked for each pixel. See docs/materials.md.
//
// Include this in a spatial shader, and read `CELESTIAL_GROUND` in `fragment()`.
// The planet sets every `celestial_` uniform itself.

#include "res://addons/celestial/materials/frame.gdshaderinc"
#include "res://addons/celestial/materials/depth.gdshaderinc"
#include "res://addons/celestial/materials/dug.gdshaderinc"

group_uniforms set_by_the_planet;
uniform highp sampler2DArray celestial_records : filter_nearest, repeat_disable;
uniform highp sampler2DArray celestial_vertices : filter_nearest, repeat_disable;
uniform sampler2DArray celestial_texels : filter_linear, repeat_disable;
// Cells along a chunk, texels along it, slots along a layer, and the last mipmap.
uniform ivec4 celestial_layout = ivec4(16, 32, 1, 0);
uniform vec3 celestial_eyes[8];
uniform int celestial_eye_count;
// A chunk splits within its longest edge times this. 0 turns morphing off.
uniform float celestial_reach;
uniform float celestial_sink;
uniform bool celestial_lod_colors;
group_uniforms;

// The slot, its parent's, which quarter of the parent it is, and its depth.
varying flat ivec4 celestial_chunk;
// Where in the chunk, how far morphed into the parent, and the height.
varying vec4 celestial_place;
varying vec3 celestial_position;

ivec3 celestial_cell(int slot, ivec2 size) {
	int columns = celestial_layout.z;
	return ivec3(ivec2(slot % columns, slot / columns % columns) * size, slot / (columns * columns));
}

// Texel 0 is the origin and the parent's edge; 1 the parent, quarter and depth; 2 to 10 the links.
vec4 celestial_record(int slot, int texel) {
	return texelFetch(celestial_records, celestial_cell(slot, ivec2(11, 1)) + ivec3(texel, 0, 0), 0);
}

vec4 celestial_vertex(int slot, ivec2 at) {
	return texelFetch(celestial_vertices, celestial_cell(slot, ivec2(celestial_layout.x + 1)) + ivec3(at, 0), 0);
}

// Subtracted as integers, so that no compiler can regroup the sum and lose an Earth's centimetres.
vec4 celestial_origin(vec4 record) {
	return vec4(vec3(ivec3(record.xyz) - celestial_anchor), 0.0);
}

// A vertex's position and height, blended toward the surface of its chunk's parent.
vec4 celestial_morph(int slot, ivec2 at, out float morph) {
	vec4 record = celestial_record(slot, 0);
	vec4 own = celestial_origin(record) + celestial_vertex(slot, at);
	float nearest = 1e30;
	for (int eye = 0; eye < celestial_eye_count; eye++) {
		nearest = min(nearest, distance(own.xyz, celestial_eyes[eye]));
	}
	// Nothing finer is drawn past 0.68 of the distance at which the parent splits.
	float split = record.w * celestial_reach;
	morph = split > 0.0 ? clamp((nearest / split - 0.68) / 0.24, 0.0, 1.0) : 0.0;
	if (morph == 0.0) {
		return own;
	}
	ivec4 family = ivec4(celestial_record(slot, 1));
	ivec2 doubled = family.yz * celestial_layout.x + at;
	vec4 coarse = 0.5 * (celestial_vertex(family.x, doubled / 2) + celestial_vertex(family.x, (doubled + 1) / 2));
	return mix(own, celestial_origin(celestial_record(family.x, 0)) + coarse, morph);
}

// Which part of a chunk a vertex is in: the inside, an edge or a corner, each 0 to 2.
ivec2 celestial_part(ivec2 at) {
	return ivec2(greaterThan(at, ivec2(0))) + ivec2(equal(at, ivec2(celestial_layout.x)));
}

void vertex() {
	CelestialDug dug = celestial_decode(VERTEX.z);
	int slot = dug.is_dug ? dug.slot : int(INSTANCE_CUSTOM.x) + 1024 * int(INSTANCE_CUSTOM.y);
	int res = celestial_layout.x;
	ivec2 at = ivec2(VERTEX.xy);
	ivec2 part = celestial_part(at);
	ivec3 source = ivec3(at, slot);
	int coarser = 0;
	if (part != ivec2(1)) {
		// Beside a coarser chunk odd vertices collapse onto even ones, and one may land on a corner.
		int shift = int(celestial_record(slot, 2 + part.x + 3 * part.y).w);
		at = (at >> shift) << shift;
		part = celestial_part(at);
		ivec4 link = ivec4(celestial_record(slot, 2 + part.x + 3 * part.y));
		int index = link.y + link.z * ((part.x == 1 ? at.x : at.y) >> link.w);
		source = ivec3(index % (res + 1), index / (res + 1), link.x);
		coarser = link.w;
	}
	// One call for owner and borrower alike, so both get the same bits.
	float morph;
	vec4 point = celestial_morph(source.z, source.xy, morph);
	vec2 place = dug.is_free ? VERTEX.xy : vec2(at);
	point = dug.is_free ? celestial_free_point(CUSTOM0, CUSTOM1.xyz, point) : point;
	// A seam's triangles shrink to a point unless the chunk beyond it is coarser.
	if (dug.seam != 0 && celestial_record(slot, 2 + dug.seam).w == 0.0) {
		point.xyz = vec3(0.0);
	}
	celestial_tint = dug.is_dug && !celestial_lod_colors ? vec4(celestial_from_srgb(COLOR.rgb), 1.0) * COLOR.a : vec4(0.0);
	celestial_facing = dug.is_free ? vec4(CUSTOM2.xyz, 1.0) : vec4(0.0);
	celestial_material = dug.is_dug ? int(CUSTOM1.w) : 0;
	COLOR = vec4(1.0);
	NORMAL = dug.is_free ? CUSTOM2.xyz : celestial_up(point.xyz);
	VERTEX = point.xyz - celestial_up(point.xyz) * celestial_sink;

	ivec4 family = ivec4(celestial_record(slot, 1));
	celestial_chunk = ivec4(slot, family.x, family.y + 2 * family.z, family.w);
	celestial_place = vec4(place / float(res), max(morph, float(coarser)), point.w);
	celestial_position = point.xyz;
	CELESTIAL_PLACE(VERTEX);
}

// Colour and normal from one mipmap. Texels lie on the lattice, so filtering never leaves the tile.
void celestial_add_mip(int slot, vec2 uv, int level, float weight, inout vec4 color, inout vec4 normal) {
	if (weight <= 0.0) {
		return;
	}
	int res = celestial_layout.y;
	ivec2 size = ivec2(res + res / 2 + 2, 2 * res + 2);
	ivec3 cell = celestial_cell(slot, size);
	ivec2 corner = level == 0 ? ivec2(0) : ivec2(res + 1, res - (res >> (level - 1)) + level - 1);
	vec2 texel = vec2(cell.xy + corner) + 0.5 + uv * float(res >> level);
	vec2 sheet = vec2(size * celestial_layout.z);
	color += weight * textureLod(celestial_texels, vec3(texel / sheet, float(cell.z)), 0.0);
	normal += weight * textureLod(celestial_texels, vec3((texel + vec2(0.0, float(res + 1))) / sheet, float(cell.z)), 0.0);
}

void celestial_add_tile(int slot, vec2 uv, float lod, float weight, inout vec4 color, inout vec4 normal) {
	float level = clamp(lod, 0.0, float(celestial_layout.w));
	celestial_add_mip(slot, uv, int(level), weight * (1.0 - fract(level)), color, normal);
	celestial_add_mip(slot, uv, int(level) + 1, weight * fract(level), color, normal);
}

CelestialGround celestial_sample(ivec4 chunk, vec4 place, vec3 position, vec2 across, vec2 down) {
	vec2 uv = clamp(place.xy, 0.0, 1.0);
	float lod = log2(celestial_footprint(vec3(across, 0.0), vec3(down, 0.0)) * float(celestial_layout.y));
	float morph = clamp(place.z, 0.0, 1.0);
	vec4 color = vec4(0.0);
	vec4 normal = vec4(0.0);
	celestial_add_tile(chunk.x, uv, lod, 1.0 - morph, color, normal);
	celestial_add_tile(chunk.y, 0.5 * (uv + vec2(ivec2(chunk.z & 1, chunk.z >> 1))), lod - 1.0, morph, color, normal);
	if (celestial_lod_colors) {
		color.rgb = 0.55 + 0.4 * cos(2.4 * float(chunk.w) + vec3(0.0, 2.1, 4.2));
	}
	vec3 facing = normalize((normal.xyz * 255.0 - 128.0) / 127.0 + celestial_up(position) * max(normal.w, 1e-3));
	return celestial_ground(celestial_from_srgb(color.rgb), facing, position, place.w, color.a);
}

// The colour in the middle of the triangle that `place` is in.
vec3 celestial_facet_color(ivec4 chunk, vec4 place, vec3 position) {
	float res = float(celestial_layout.x);
	vec2 cell = clamp(floor(place.xy * res), 0.0, res - 1.0);
	vec2 within = place.xy * res - cell;
	vec2 middle = (cell + (within.x > within.y ? vec2(2.0, 1.0) : vec2(1.0, 2.0)) / 3.0) / res;
	return celestial_sample(chunk, vec4(middle, 0.0, 0.0), position, vec2(0.5 / res, 0.0), vec2(0.0, 0.5 / res)).color;
}

// Both are for `fragment()`.
#define CELESTIAL_GROUND celestial_unearthed(celestial_sample(celestial_chunk, celestial_place, celestial_position, dFdx(celestial_place.xy), dFdy(celestial_place.xy)), celestial_tint, celestial_facing)
#define CELESTIAL_FACET_COLOR celestial_tinted(celestial_facet_color(celestial_chunk, celestial_place, celestial_position), celestial_tint)
