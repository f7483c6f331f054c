//! Seeded property tests of the core. One binary, because linking is the slow part.

mod contact;
mod diorama;
mod edits;
mod flight;
mod ground;
mod heightmap_byte_order;
mod heightmap_files;
mod heightmap_fixtures;
mod heightmap_ground;
mod heightmap_maps;
mod heightmap_masks;
mod heightmap_rgb;
mod heightmap_sidecars;
mod heightmap_units;
mod land;
mod lattice;
mod random;
mod sampled;
mod scatter;
mod scatter_cover;
mod sky;
mod stamps;
mod stream;
mod streaming;
mod volume;
