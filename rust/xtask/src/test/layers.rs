//! Checks that each module imports only from lower layers, so that the directories form no cycle.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use syn::visit::{self, Visit};

use crate::repo;

/// Groups of sibling modules, lowest first. Modules of one group do not import each other.
type Layers = &'static [&'static [&'static str]];
/// The path of each layered module, with its children. The crate root has the empty path.
type CrateLayers = &'static [(&'static str, Layers)];

const CORE_LAYERS: CrateLayers = &[
    (
        "",
        &[
            &["error", "Error", "ErrorKind", "Result"],
            &["math", "simd"],
            &["noise", "task", "mesh", "atmosphere"],
            &["streaming", "sdf"],
            &["collision", "meshing", "edit"],
            &["volume", "tilemap", "planet"],
        ],
    ),
    (
        "planet",
        &[
            &["geometry"],
            &["tile"],
            &["source"],
            &["modifier"],
            &["heightfield"],
            &["voxel"],
            &["lod"],
            &["scatter"],
            &["streaming"],
        ],
    ),
];
const GODOT_LAYERS: CrateLayers = &[
    ("", &[&["util"], &["script", "gpu", "scene"], &["render", "physics"], &["resources"], &["nodes"], &["editor"]]),
    ("render", &[&["common"], &["atmosphere"], &["planet", "volume", "tilemap"], &["scatter"]]),
    ("nodes", &[&["common"], &["planet", "volume", "tile_world"], &["modifier", "origin", "edit_sync"]]),
];

pub fn check_layers() -> Result<()> {
    let mut violations = Vec::new();
    for (directory, layers) in [("rust/core/src", CORE_LAYERS), ("rust/godot/src", GODOT_LAYERS)] {
        for file in repo::sources_under(directory, "rs")? {
            let module = get_module_path(file.strip_prefix(repo::root().join(directory))?);
            let imports = find_violations(&fs::read_to_string(&file)?, &module, layers)
                .with_context(|| format!("cannot parse {}", file.display()))?;
            violations.extend(imports.iter().map(|import| format!("{} imports {import}", file.display())));
        }
    }
    ensure!(violations.is_empty(), "these imports are not from a lower layer:\n{}", violations.join("\n"));
    Ok(())
}

fn get_module_path(relative_file: &Path) -> Vec<String> {
    let stem = relative_file.with_extension("");
    stem.iter().map(|name| name.to_string_lossy().into_owned()).filter(|name| name != "mod" && name != "lib").collect()
}

/// Returns the paths in `source`, the code of `module`, that `crate_layers` forbids.
fn find_violations(source: &str, module: &[String], crate_layers: CrateLayers) -> Result<Vec<String>> {
    let mut collector = ImportCollector { module: module.to_vec(), imports: Vec::new() };
    collector.visit_file(&syn::parse_file(source)?);
    let violations = collector.imports.iter().filter(|import| !is_allowed(module, import, crate_layers));
    Ok(violations.map(|import| import.join("::")).collect())
}

/// Two paths are compared where they diverge. A name that is missing from its parent's layers is a violation.
fn is_allowed(module: &[String], import: &[String], crate_layers: CrateLayers) -> bool {
    let Some(depth) = module.iter().zip(import).position(|(own, imported)| own != imported) else { return true };
    let parent = module[..depth].join("::");
    let Some((_, layers)) = crate_layers.iter().find(|(path, _)| *path == parent) else { return true };
    let find_layer = |name: &str| layers.iter().position(|layer| layer.contains(&name));
    matches!((find_layer(&module[depth]), find_layer(&import[depth])), (Some(own), Some(imported)) if imported < own)
}

/// Collects the paths that start with `crate` or `super`, resolved from the crate root.
struct ImportCollector {
    module: Vec<String>,
    imports: Vec<Vec<String>>,
}

impl ImportCollector {
    fn add_path(&mut self, path: &[String]) {
        let super_count = path.iter().take_while(|name| *name == "super").count();
        if super_count > 0 {
            let base = &self.module[..self.module.len().saturating_sub(super_count)];
            self.imports.push([base, &path[super_count..]].concat());
        } else if path.first().is_some_and(|name| name == "crate") {
            self.imports.push(path[1..].to_vec());
        }
    }

    fn add_use_tree(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let append = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.add_use_tree(&append(&path.ident), &path.tree),
            syn::UseTree::Name(leaf) => self.add_path(&append(&leaf.ident)),
            syn::UseTree::Rename(leaf) => self.add_path(&append(&leaf.ident)),
            syn::UseTree::Glob(_) => self.add_path(prefix),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_use_tree(prefix, item)),
        }
    }
}

impl Visit<'_> for ImportCollector {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use_tree(&[], &item.tree);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.module.pop();
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        self.add_path(&names);
        visit::visit_path(self, path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_source(file: &str, source: &str) -> Vec<String> {
        find_violations(source, &get_module_path(Path::new(file)), CORE_LAYERS).unwrap()
    }

    #[test]
    fn accepts_imports_from_lower_layers_and_from_the_same_module() {
        let source = "use crate::{Error, math::Region, planet::tile::Tile}; use super::site::Site;";
        assert!(check_source("planet/voxel/chunk.rs", source).is_empty());
    }

    #[test]
    fn rejects_higher_layers_equal_layers_and_unlisted_names() {
        let source = "use super::lod::Cut; use crate::{volume::Key as K, planet::Streamer}; fn f() { crate::new::g() }";
        let expected = ["planet::lod::Cut", "volume::Key", "planet::Streamer", "new::g"];
        assert_eq!(check_source("planet/voxel/mod.rs", source), expected);
    }
}
