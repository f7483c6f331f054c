//! Tile maps stood up in 3D.

mod kit;
mod live;
mod meshes;
mod shapes;
