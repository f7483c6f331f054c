//! The files beside an elevation file that change its meaning, under the names that GDAL looks for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SidecarKind {
    /// `map.tfw`, `map.tifw` or `map.wld`.
    WorldFile,
    /// `map.tif.aux.xml`.
    AuxXml,
    /// `map.prj`.
    Projection,
    /// `map.tif.msk`.
    Mask,
}

#[derive(Clone, Debug)]
pub struct Sidecar {
    pub kind: SidecarKind,
    pub path: String,
    pub bytes: Vec<u8>,
}

/// Returns the sidecars of the elevation file at `path`: at most one of each kind.
pub fn find_sidecars(path: &str, exists: impl Fn(&str) -> bool) -> Vec<(SidecarKind, String)> {
    let Some((stem, extension)) = path.rsplit_once('.').filter(|(_, extension)| !extension.contains(['/', '\\']))
    else {
        return Vec::new();
    };
    let find = |kind: SidecarKind, prefix: &str, suffixes: &[&str]| {
        let spellings = suffixes.iter().flat_map(|suffix| [suffix.to_lowercase(), suffix.to_uppercase()]);
        spellings.map(|suffix| format!("{prefix}.{suffix}")).find(|path| exists(path)).map(|path| (kind, path))
    };
    let short_suffix: String = extension.chars().take(1).chain(extension.chars().last()).chain(['w']).collect();
    let world_file = find(SidecarKind::WorldFile, stem, &[&short_suffix, &format!("{extension}w"), "wld"]);
    let aux_xml = find(SidecarKind::AuxXml, path, &["aux.xml"]);
    // Without a world file, a .prj of the same name belongs to another dataset, such as a shapefile.
    let projection = world_file.as_ref().and_then(|_| find(SidecarKind::Projection, stem, &["prj"]));
    [world_file, aux_xml, projection, find(SidecarKind::Mask, path, &["msk"])].into_iter().flatten().collect()
}
