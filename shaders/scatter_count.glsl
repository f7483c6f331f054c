// Tells each surface of an indirect MultiMesh how many instances `scatter_cull.glsl` gave it.
#version 450

layout(local_size_x = 1) in;

layout(set = 0, binding = 0, std430) restrict readonly buffer Counts { uint counts[4]; };
// A set of its own, by which its owner learns whether the engine has freed it.
layout(set = 1, binding = 0, std430) restrict writeonly buffer Draws { uint draws[]; };

layout(push_constant, std430) uniform List { uvec4 index; } list;

void main() {
	draws[5u * gl_WorkGroupID.x + 1u] = counts[list.index.x];
}
