//! Compute shaders and their bindings, on any rendering device.

use godot::classes::rendering_device::{ShaderStage, UniformType};
use godot::classes::{RdShaderSource, RdUniform, RenderingDevice, RenderingServer};
use godot::prelude::*;

/// The device that draws, where there is one. Other threads than the render thread may only query it and compile.
pub fn main_device() -> Gd<RenderingDevice> {
    RenderingServer::singleton().get_rendering_device().expect("this runs only where there is a device")
}

/// Compatibility and headless runs have no compute.
pub fn has_compute() -> bool {
    RenderingServer::singleton().get_rendering_device().is_some()
}

/// Freeing `shader` frees the pipeline, and the uniform sets that were made for it.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub shader: Rid,
    pub pipeline: Rid,
}

impl Kernel {
    /// The error is the compiler's log. If only the pipeline fails, `free_shader` frees on the device's own thread.
    pub fn compile(
        device: &mut Gd<RenderingDevice>,
        code: &str,
        free_shader: impl FnOnce(Rid),
    ) -> Result<Kernel, String> {
        let mut source = RdShaderSource::new_gd();
        source.set_stage_source(ShaderStage::COMPUTE, code);
        let spirv =
            device.shader_compile_spirv_from_source(&source).expect("the engine returns errors inside the result");
        let log = spirv.get_stage_compile_error(ShaderStage::COMPUTE);
        if !log.is_empty() {
            return Err(log.to_string());
        }
        let shader = Some(device.shader_create_from_spirv(&spirv))
            .filter(Rid::is_valid)
            .ok_or("the device refused the shader")?;
        let pipeline = device.compute_pipeline_create(shader);
        if !pipeline.is_valid() {
            free_shader(shader);
            return Err("the device refused the compute pipeline".into());
        }
        Ok(Kernel { shader, pipeline })
    }

    /// A uniform set of `resources`, at bindings that count from 0.
    pub fn bind(
        &self,
        device: &mut Gd<RenderingDevice>,
        set: u32,
        resources: impl IntoIterator<Item = (UniformType, Rid)>,
    ) -> Rid {
        let uniforms = resources.into_iter().zip(0..).map(|((kind, rid), binding)| {
            let mut uniform = RdUniform::new_gd();
            uniform.set_uniform_type(kind);
            uniform.set_binding(binding);
            uniform.add_id(rid);
            uniform
        });
        device.uniform_set_create(&uniforms.collect::<Array<_>>(), self.shader, set)
    }

    /// Runs it once. What it writes is complete before any later run reads it.
    /// `constants` fill a whole number of 16 bytes.
    pub fn run(&self, device: &mut Gd<RenderingDevice>, sets: &[Rid], constants: &[u32], groups: [u32; 2]) {
        let constants = PackedByteArray::from(bytemuck::cast_slice::<u32, u8>(constants));
        let list = device.compute_list_begin();
        device.compute_list_bind_compute_pipeline(list, self.pipeline);
        sets.iter().zip(0..).for_each(|(&set, index)| device.compute_list_bind_uniform_set(list, set, index));
        device.compute_list_set_push_constant(list, &constants, constants.len() as u32);
        device.compute_list_dispatch(list, groups[0], groups[1], 1);
        device.compute_list_end();
    }
}
