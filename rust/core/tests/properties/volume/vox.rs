use super::*;

#[test]
#[ignore = "it needs ../shared/data"]
fn real_files_keep_their_voxels_and_colours() {
    // The name, size, voxels, and the first voxel with its palette number and colour, in the file's axes.
    for (name, size, count, voxel, material, color) in [
        ("obj_tree1", [8, 8, 15], 568, [6, 2, 7], 120, [100, 204, 0, 255]),
        ("veh_car1", [15, 32, 11], 2849, [11, 7, 4], 253, [68, 68, 68, 255]),
        ("obj_house1", [64, 64, 24], 69542, [50, 41, 19], 250, [136, 136, 136, 255]),
    ] {
        let path = format!("{}/../../../shared/data/vox/{name}.vox", env!("CARGO_MANIFEST_DIR"));
        let bytes = std::fs::read(&path).unwrap();
        let vox = Arc::new(Vox::from_bytes(&bytes).unwrap());
        assert_eq!(vox.bounds().half_size() * 2.0, IVec3::new(size[0], size[2], size[1]).as_dvec3());
        let blocks = design(vox.clone(), Extractor::Blocks, None);
        assert_eq!(enclosed(&triangles_of(&central_meshes(&blocks))).round(), f64::from(count));
        let centre = (IVec3::from(voxel) - IVec3::new(size[0] / 2, size[1] / 2, 0)).as_dvec3() + 0.5;
        assert_eq!(blocks.matter_at(DVec3::new(centre.x, centre.z, -centre.y)), Ok(Matter { material, color }));

        let mut smooth = Vec::new();
        let cubes = design(vox, Extractor::MarchingCubes, None);
        cubes.visit_faces(&DAffine3::IDENTITY, &Region::EVERYWHERE, |triangle| smooth.push(triangle)).unwrap();
        assert_eq!(open_edges(&smooth), 0);
        assert!((0.99..1.2).contains(&(enclosed(&smooth) / f64::from(count))), "{name}: {}", enclosed(&smooth));
        for len in (0..bytes.len()).step_by(bytes.len() / 40) {
            assert!(Vox::from_bytes(&bytes[..len]).is_err());
        }
    }
}

fn chunk(id: &[u8; 4], content: &[u8], children: &[u8]) -> Vec<u8> {
    [id, &(content.len() as u32).to_le_bytes()[..], &(children.len() as u32).to_le_bytes(), content, children].concat()
}

fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn dict(pairs: &[(&str, &str)]) -> Vec<u8> {
    let text = |text: &str| [words(&[text.len() as i32]), text.into()].concat();
    let entries = pairs.iter().flat_map(|(key, value)| [text(key), text(value)].concat());
    words(&[pairs.len() as i32]).into_iter().chain(entries).collect()
}

fn transform(id: i32, child: i32, layer: i32, frame: &[(&str, &str)]) -> Vec<u8> {
    chunk(b"nTRN", &[words(&[id, 0, child, -1, layer, 1]), dict(frame)].concat(), &[])
}

/// A bar of three voxels along x, numbered 1 to 3, placed by node 2 and, on a hidden layer, by node 3.
fn scene(placement: Vec<u8>) -> Result<Vox, Error> {
    let chunks = [
        chunk(b"SIZE", &words(&[3, 1, 1]), &[]),
        chunk(b"XYZI", &[3, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 2, 2, 0, 0, 3], &[]),
        transform(0, 1, -1, &[("_t", "100 0 0")]),
        chunk(b"nGRP", &words(&[1, 0, 2, 2, 3]), &[]),
        placement,
        transform(3, 4, 1, &[]),
        chunk(b"nSHP", &words(&[4, 0, 1, 0, 0]), &[]),
        chunk(b"LAYR", &words(&[0, 0, -1]), &[]),
        chunk(b"LAYR", &[words(&[1]), dict(&[("_hidden", "1")]), words(&[-1])].concat(), &[]),
    ];
    Vox::from_bytes(&[b"VOX ", &words(&[150])[..], &chunk(b"MAIN", &[], &chunks.concat())].concat())
}

#[test]
fn the_scene_graph_places_turns_and_hides_models() {
    // A quarter turn about the file's z, which takes x to y.
    let vox = scene(transform(2, 4, 0, &[("_t", "0 10 5"), ("_r", "17")])).unwrap();
    assert_eq!(vox.bounds(), Region { low: DVec3::new(99.0, 5.0, -12.0), high: DVec3::new(100.0, 6.0, -9.0) });
    let design = design(Arc::new(vox), Extractor::Blocks, None);
    assert_eq!([-9.5, -10.5, -11.5].map(|z| design.matter_at(DVec3::new(99.5, 5.5, z)).unwrap().material), [1, 2, 3]);
}

#[test]
fn damaged_scene_graphs_are_refused() {
    for (placement, cause) in [
        (transform(2, 0, 0, &[]), "loops"),
        (transform(2, 9, 0, &[]), "missing"),
        (transform(2, 4, 0, &[("_r", "0")]), "rotation"),
        (transform(2, 4, 1, &[]), "no visible"),
        (transform(2, 4, 0, &[("_t", "2147483647 0 0")]), "too far"),
    ] {
        assert!(scene(placement).is_err_and(|failure| failure.message().contains(cause)), "{cause}");
    }
}

#[test]
fn chunks_nested_without_end_are_refused() {
    let headers = (0..200_000).rev().flat_map(|inside| [&b"MAIN"[..], &words(&[0, 12 * inside])].concat());
    let file: Vec<u8> = b"VOX ".iter().copied().chain(words(&[150])).chain(headers).collect();
    assert!(Vox::from_bytes(&file).is_err_and(|failure| failure.message().contains("nested")));
}

#[test]
fn reordered_palette_gives_the_displayed_numbers_and_keeps_the_colors() {
    let mut index_map: Vec<u8> = (1..=255).chain([0]).collect();
    index_map[..10].rotate_right(1);
    index_map.swap(2, 199);
    let chunks = [
        chunk(b"SIZE", &words(&[3, 1, 1]), &[]),
        chunk(b"XYZI", &[3, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 2, 2, 0, 0, 10], &[]),
        chunk(b"RGBA", &(1..=255).chain([0]).flat_map(|number| [number, 0, 0, 255]).collect::<Vec<_>>(), &[]),
        chunk(b"IMAP", &index_map, &[]),
    ];
    let vox = Vox::from_bytes(&[b"VOX ", &words(&[150])[..], &chunk(b"MAIN", &[], &chunks.concat())].concat()).unwrap();
    let first_center = vox.bounds().low + 0.5;
    let design = design(Arc::new(vox), Extractor::Blocks, None);
    let voxels = [0.0, 1.0, 2.0].map(|x| design.matter_at(first_center + DVec3::X * x).unwrap());
    assert_eq!(voxels.map(|matter| (matter.material, matter.color[0])), [(2, 1), (200, 2), (1, 10)]);
}
