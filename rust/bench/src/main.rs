//! Times the core against its peers, and prints a JSON object for each result.

mod heightmap;
mod noise;
mod race;
mod scaling;
mod select;
mod stamps;
mod volume;

fn main() {
    let filter = std::env::args().nth(1).unwrap_or_default();
    let jobs: [(&str, fn()); 15] = [
        ("noise_points", noise::points),
        ("deep_tile", noise::deep_tile),
        ("default_tile", noise::default_tile),
        ("heightmap_tile", heightmap::tile),
        ("heightmap_memory", heightmap::memory),
        ("select", select::run),
        ("scaling", scaling::run),
        ("stamps", stamps::run),
        ("surface_nets", volume::surface_nets),
        ("marching_cubes", volume::marching_cubes),
        ("dual_contouring", volume::dual_contouring),
        ("subgrid", volume::subgrid),
        ("blocks", volume::blocks),
        ("volume_fill", volume::fill),
        ("volume_flight", volume::flight),
    ];
    jobs.iter().filter(|(name, _)| name.contains(&filter) || filter.contains(name)).for_each(|(_, run)| run());
}
