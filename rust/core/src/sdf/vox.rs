//! MagicaVoxel scenes, a metre to a voxel.
//!
//! The file's (x, y, z) is our (x, z, -y). A file with no scene graph stands centred on the origin.

use dot_vox::{Dict, DotVoxData, Frame, Model, Rotation, SceneNode};
use glam::{DAffine3, DMat3, DVec3, IVec3, Mat3};

use super::{Field, Form, Matter, Nature, Span, require};
use crate::Error;
use crate::math::Region;

/// MagicaVoxel's own world is 2000 voxels wide.
const WIDEST_SCENE: f64 = 4096.0;
const MOST_VOXELS: usize = 1 << 27;
const MOST_NODES: usize = 1 << 18;
/// MagicaVoxel writes chunks two deep.
const DEEPEST_CHUNK: u32 = 8;
const BRICK: i32 = 16;
const MOST_BRICKS: usize = 1 << 17;
/// Voxels are this much larger than a metre, so that samples on their corners are solid.
const SWELL: f64 = 1.0 / 4096.0;
/// Within the scene's box, distances are exact up to this.
const REACH: f64 = 0.5;

type Brick = [u8; (BRICK * BRICK * BRICK) as usize];

/// A voxel's material is its number in the palette, from 1 to 255.
pub struct Vox {
    first: IVec3,
    size: IVec3,
    /// For each brick of the box, its place in `bricks`. The first of those is empty.
    directory: Vec<u32>,
    bricks: Vec<Brick>,
    palette: [[u8; 4]; 256],
}

/// The parser recurses into each chunk's children, so a deep enough nest would overflow its stack.
fn nests_within(mut chunks: &[u8], depth: u32) -> bool {
    while let Some((header, rest)) = chunks.split_first_chunk::<12>() {
        let [content, children] = [1, 2].map(|word| u32::from_le_bytes(header.as_chunks().0[word]) as usize);
        let Some((children, rest)) = rest.get(content..).and_then(|rest| rest.split_at_checked(children)) else {
            break;
        };
        if depth == 0 || !nests_within(children, depth - 1) {
            return false;
        }
        chunks = rest;
    }
    true
}

fn size_of_model(model: &Model) -> DVec3 {
    DVec3::new(model.size.x.into(), model.size.y.into(), model.size.z.into())
}

fn pose_of(frame: &Frame) -> Result<DAffine3, Error> {
    let is_rotation = |byte: &u8| byte & 3 != 3 && byte >> 2 & 3 != 3 && byte & 3 != byte >> 2 & 3;
    let rotation = match frame.attributes.get("_r") {
        Some(text) => {
            Rotation::from_byte(text.parse().ok().filter(is_rotation).ok_or(Error::decode("a rotation is damaged"))?)
        }
        None => Rotation::IDENTITY,
    };
    let shift = frame.position().map_or(IVec3::ZERO, |at| IVec3::new(at.x, at.y, at.z));
    let turn = Mat3::from_cols_array_2d(&rotation.to_cols_array_2d()).as_dmat3();
    Ok(DAffine3::from_mat3_translation(turn, shift.as_dvec3()))
}

/// The visible models of the first frame, each with the way from its corner to our frame.
fn placements(data: &DotVoxData) -> Result<Vec<(&Model, DAffine3)>, Error> {
    let upright = DAffine3::from_mat3(DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y));
    let pivot = |model: &Model| -(size_of_model(model) / 2.0).floor();
    if data.scenes.is_empty() {
        let standing = |model| (model, upright * DAffine3::from_translation(pivot(model).with_z(0.0)));
        return Ok(data.models.first().map(standing).into_iter().collect());
    }
    let is_hidden = |attributes: &Dict| attributes.get("_hidden").is_some_and(|value| value == "1");
    let (mut placed, mut pending, mut visits) = (Vec::new(), vec![(0, upright, 0)], 0);
    while let Some((node, pose, depth)) = pending.pop() {
        visits += 1;
        require(depth <= data.scenes.len(), "the scene graph loops")?;
        require(visits + pending.len() <= MOST_NODES, "the scene graph loops, or has more than 262144 nodes")?;
        match data.scenes.get(node as usize).ok_or(Error::decode("the scene graph names a node that is missing"))? {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                if !is_hidden(attributes) && !data.layers.get(*layer_id as usize).is_some_and(|layer| layer.hidden()) {
                    pending.push((*child, pose * frames.first().map_or(Ok(DAffine3::IDENTITY), pose_of)?, depth + 1));
                }
            }
            SceneNode::Group { children, .. } => {
                pending.extend(children.iter().rev().map(|&child| (child, pose, depth + 1)))
            }
            SceneNode::Shape { models, .. } => {
                let Some(shape) = models.first() else { continue };
                let model = data
                    .models
                    .get(shape.model_id as usize)
                    .ok_or(Error::decode("the scene graph names a missing model"))?;
                placed.push((model, pose * DAffine3::from_translation(pivot(model))));
            }
        }
    }
    Ok(placed)
}

/// For each color index, from 0, the palette number that MagicaVoxel displays.
/// Reordering a palette changes only `index_map`, which lists the stored numbers in display order.
fn compute_materials(index_map: &[u8]) -> [u8; 256] {
    std::array::from_fn(|color_index| {
        let stored_number = (color_index as u8).saturating_add(1);
        let display_index = index_map.iter().take(255).position(|&number| number == stored_number);
        display_index.map_or(stored_number, |index| index as u8 + 1)
    })
}

impl Vox {
    pub fn from_bytes(bytes: &[u8]) -> Result<Vox, Error> {
        require(nests_within(bytes.get(8..).unwrap_or_default(), DEEPEST_CHUNK), "its chunks are nested too deeply")?;
        let data =
            dot_vox::load_bytes(bytes).map_err(|_| Error::decode("it is not a MagicaVoxel file, or is cut short"))?;
        let placed = placements(&data)?;
        let count: usize = placed.iter().map(|(model, _)| model.voxels.len()).sum();
        require(count > 0, "it has no visible voxels")?;
        require(count <= MOST_VOXELS, "it has more than 134 million voxels")?;
        let boxes = placed
            .iter()
            .map(|(model, pose)| Region { low: DVec3::ZERO, high: size_of_model(model) }.transformed(pose));
        let bounds = boxes.fold(Region::NOWHERE, |all, one| all.joined(&one));
        require((bounds.high - bounds.low).max_element() <= WIDEST_SCENE, "its scene is over 4096 voxels wide")?;
        require(bounds.centre().length() <= 1e9, "its scene is too far from the origin")?;

        let size = (bounds.high - bounds.low).as_ivec3();
        let directory = vec![0; (size / BRICK + 1).element_product() as usize];
        let mut vox =
            Vox { first: bounds.low.as_ivec3(), size, directory, bricks: vec![[0; _]], palette: [[255; 4]; _] };
        let materials = compute_materials(&data.index_map);
        for (&material, color) in materials.iter().zip(&data.palette).take(255) {
            vox.palette[usize::from(material)] = [color.r, color.g, color.b, color.a];
        }
        // A coarse mesh has vertices far from any voxel, which should not stand out.
        let any = placed.iter().find_map(|(model, _)| model.voxels.first());
        vox.palette[0] = vox.palette[any.map_or(0, |voxel| materials[usize::from(voxel.i)].into())];
        for (model, pose) in placed {
            for voxel in &model.voxels {
                let centre = pose.transform_point3(DVec3::new(voxel.x.into(), voxel.y.into(), voxel.z.into()) + 0.5);
                let (brick, within) =
                    vox.address(centre.floor().as_ivec3()).ok_or(Error::decode("a voxel is outside its model"))?;
                if vox.directory[brick] == 0 {
                    require(vox.bricks.len() < MOST_BRICKS, "its voxels would take more than 512 MiB")?;
                    vox.directory[brick] = vox.bricks.len() as u32;
                    vox.bricks.push([0; _]);
                }
                vox.bricks[vox.directory[brick] as usize][within] = materials[usize::from(voxel.i)];
            }
        }
        Ok(vox)
    }

    /// The box that holds every model.
    pub fn bounds(&self) -> Region {
        Region { low: self.first.as_dvec3(), high: (self.first + self.size).as_dvec3() }
    }

    #[inline]
    fn address(&self, voxel: IVec3) -> Option<(usize, usize)> {
        let at = voxel.wrapping_sub(self.first);
        at.as_uvec3().cmplt(self.size.as_uvec3()).all().then(|| {
            let (brick, within, bricks) = (at / BRICK, at % BRICK, self.size / BRICK + 1);
            let number = |at: IVec3, size: IVec3| ((at.z * size.y + at.y) * size.x + at.x) as usize;
            (number(brick, bricks), number(within, IVec3::splat(BRICK)))
        })
    }

    #[inline]
    fn material(&self, voxel: IVec3) -> u8 {
        self.address(voxel).map_or(0, |(brick, within)| self.bricks[self.directory[brick] as usize][within])
    }

    /// The eight voxels nearest to a point, its own first: their materials and squared distances.
    #[inline]
    fn nearby(&self, point: DVec3) -> [(u8, f64); 8] {
        let (own, lean) = (point.floor().as_ivec3(), point - point.floor() - 0.5);
        let (toward, gaps) = (lean.signum().as_ivec3(), 0.5 - lean.abs());
        std::array::from_fn(|corner| {
            let steps = IVec3::new(corner as i32, corner as i32 >> 1, corner as i32 >> 2) & 1;
            (self.material(own.saturating_add(toward * steps)), (gaps * steps.as_dvec3()).length_squared())
        })
    }

    fn distance(&self, point: DVec3) -> f64 {
        let outside = self.bounds().distance_to(point);
        if outside >= REACH {
            return outside - SWELL;
        }
        let nearby = self.nearby(point);
        let is_solid = nearby[0].0 != 0;
        let unlike = nearby.iter().filter(|(material, _)| (*material != 0) != is_solid);
        let gap = unlike.fold(REACH * REACH, |least, &(_, square)| least.min(square)).sqrt();
        (if is_solid { -gap } else { gap }) - SWELL
    }
}

impl Field for Vox {
    fn nature(&self) -> Nature {
        Nature::built_in(1.0, None)
    }

    fn distances(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error> {
        distances.iter_mut().zip(points).for_each(|(distance, &point)| *distance = self.distance(point) as f32);
        Ok(())
    }

    fn matter(&self, points: &[DVec3], matter: &mut [Matter]) -> Result<(), Error> {
        for (matter, &point) in matter.iter_mut().zip(points) {
            let solid = self.nearby(point).into_iter().filter(|(material, _)| *material != 0);
            let material = solid.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(material, _)| material);
            *matter = Matter { material: material.into(), color: self.palette[usize::from(material)] };
        }
        Ok(())
    }

    fn span(&self, region: &Region) -> Span {
        let from_centre = Region::about(region.centre() - self.bounds().centre(), region.half_size());
        let Span { low, high } = Form::Box { size: self.size.as_dvec3() }.span(&from_centre);
        Span { low: low.max(-REACH) - SWELL, high: high.max(REACH) }
    }
}
