//! A builder whose ground is a user's GLSL.

mod parameter;
mod sampler;

use std::collections::BTreeMap;
use std::sync::Arc;

use celestial_core::planet::source::sampled::Sampled;
use celestial_core::planet::source::sampled::glsl::{File, Program, Uniform};
use celestial_core::planet::source::{Sphere, Surface};
use godot::classes::ShaderInclude;
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::{Builder, Fit};
use crate::gpu::device::has_compute;
use crate::gpu::local_device::LocalKernel;
use crate::util::signals::relay;
use sampler::ShaderSampler;

const PREFIX: &str = "parameters/";
const NO_COMPUTE: &str = "A CelestialShaderBuilder needs a compute device, which headless runs and the Compatibility \
    renderer lack. Use Forward+ or Mobile, or another builder.";

/// Shapes a planet with a function in GLSL, which runs on the GPU.
///
/// `source` defines `float terrain_height(vec3 dir)`, in metres above the radius. It may also define
/// `vec3 terrain_color(vec3 dir, float height)` and `vec3 terrain_normal(vec3 dir)`, and may call
/// `celestial_noise`, `celestial_fbm` and `celestial_ridges`. It needs Forward+ or Mobile.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialShaderBuilder {
    /// The code. Each of its uniforms shows under Parameters. If a change does not compile, the last good ground stays.
    #[export]
    #[var(set)]
    source: Option<Gd<ShaderInclude>>,

    /// The last source that was sound, compiled if there is a device.
    program: Option<(Arc<Program>, Option<Arc<LocalKernel>>)>,
    error: Option<String>,
    /// By name. They outlive their uniforms, which a half-typed source may lack.
    values: BTreeMap<String, Variant>,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for CelestialShaderBuilder {
    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        self.uniforms()
            .iter()
            .map(|uniform| parameter::describe(uniform, &format!("{PREFIX}{}", uniform.name)))
            .collect()
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        self.value_of(property.to_string().strip_prefix(PREFIX)?)
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property.to_string().strip_prefix(PREFIX).map(|name| self.store(name, value)).is_some()
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        let uniform = self.uniform(property.to_string().strip_prefix(PREFIX)?)?;
        Some(parameter::to_variant(uniform, uniform.default))
    }
}

#[godot_dyn]
impl Builder for CelestialShaderBuilder {
    fn surface(&self, fit: &Fit) -> Arc<dyn Surface> {
        let Some((program, kernel)) = self.program.clone() else { return Arc::new(Sphere) };
        let Some(kernel) = kernel else { return fit.broken(NO_COMPUTE.into()) };
        let uniforms = program.uniforms.iter().flat_map(|uniform| uniform.to_words(self.numbers_of(uniform))).collect();
        let name = format!("CelestialShaderBuilder ({})", self.source.as_ref().map_or(String::new(), path_of));
        let sampler = ShaderSampler { program, kernel, uniforms, radius: fit.lattice.radius as f32, name };
        Arc::new(Sampled { sampler, lattice: fit.lattice })
    }

    fn problem(&self) -> Option<String> {
        let empty = "Give the CelestialShaderBuilder a `source` that defines `float terrain_height(vec3 dir)`.";
        let lack = if self.program.is_none() { Some(empty) } else { (!has_compute()).then_some(NO_COMPUTE) };
        self.error.clone().or(lack.map(String::from))
    }

    fn is_on_gpu(&self) -> bool {
        has_compute()
    }
}

fn path_of(include: &Gd<ShaderInclude>) -> String {
    Some(include.get_path().to_string()).filter(|path| !path.is_empty()).unwrap_or("its source".into())
}

fn file_of(include: &Gd<ShaderInclude>) -> File {
    File { path: path_of(include), code: include.get_code().to_string() }
}

fn include(from: &str, name: &str) -> Option<File> {
    let name = GString::from(name);
    let path = if name.is_absolute_path() { name } else { GString::from(from).get_base_dir().path_join(&name) };
    let path = path.simplify_path();
    godot::classes::ResourceLoader::singleton()
        .exists(&path)
        .then(|| try_load(&path).ok())
        .flatten()
        .as_ref()
        .map(file_of)
}

impl CelestialShaderBuilder {
    fn uniforms(&self) -> &[Uniform] {
        self.program.as_ref().map_or(&[], |(program, _)| &program.uniforms)
    }

    fn uniform(&self, name: &str) -> Option<&Uniform> {
        self.uniforms().iter().find(|uniform| uniform.name == name)
    }

    fn numbers_of(&self, uniform: &Uniform) -> [f64; 4] {
        self.values
            .get(&uniform.name)
            .and_then(|value| parameter::to_numbers(uniform, value))
            .unwrap_or(uniform.default)
    }

    fn value_of(&self, name: &str) -> Option<Variant> {
        let declared = self.uniform(name).map(|uniform| parameter::to_variant(uniform, self.numbers_of(uniform)));
        declared.or_else(|| self.values.get(name).cloned())
    }

    fn store(&mut self, name: &str, value: Variant) {
        let before = self.value_of(name);
        match self.uniform(name) {
            _ if value.is_nil() => drop(self.values.remove(name)),
            Some(uniform) if parameter::to_numbers(uniform, &value).is_none() => {
                godot_error!(
                    "CelestialShaderBuilder: the uniform `{name}` takes a finite {}, not {value}.",
                    uniform.kind
                );
            }
            _ => drop(self.values.insert(name.into(), value)),
        }
        if self.value_of(name) != before {
            self.base_mut().emit_changed();
        }
    }

    /// Returns whether there is anything new.
    fn compile(&mut self, source: &Gd<ShaderInclude>) -> Result<bool, String> {
        let program = Program::new(&file_of(source), &include)?;
        if self
            .program
            .as_ref()
            .is_some_and(|(old, _)| old.source == program.source && old.uniforms == program.uniforms)
        {
            return Ok(self.error.is_some());
        }
        let kernel = has_compute().then(|| LocalKernel::compile(program.source.clone()));
        let kernel = kernel.transpose().map_err(|log| program.explain(&log))?;
        self.program = Some((Arc::new(program), kernel.map(Arc::new)));
        Ok(true)
    }
}

#[godot_api]
impl CelestialShaderBuilder {
    #[func]
    fn set_source(&mut self, value: Option<Gd<ShaderInclude>>) {
        let on_changed = self.base().callable("_on_source_changed");
        relay(&mut self.source, value, &on_changed);
        self._on_source_changed();
    }

    #[func]
    fn _on_source_changed(&mut self) {
        let compiled = match self.source.clone().filter(|source| !source.get_code().strip_edges().is_empty()) {
            Some(source) => self.compile(&source),
            None => Ok(self.program.take().is_some()),
        };
        let error = compiled.as_ref().err().map(|error| format!("CelestialShaderBuilder: {error}"));
        let is_new = crate::util::checks::set(&mut self.error, error);
        if let Some(error) = self.error.as_ref().filter(|_| is_new) {
            godot_error!("{error}");
        }
        if compiled == Ok(true) {
            self.base_mut().notify_property_list_changed();
            self.base_mut().emit_changed();
        }
    }

    /// Sets one of the source's uniforms, with no recompile. Null brings back its default.
    #[func]
    fn set_parameter(&mut self, name: StringName, value: Variant) {
        if self.program.is_some() && self.uniform(&name.to_string()).is_none() {
            godot_error!("CelestialShaderBuilder.set_parameter: the source has no uniform `{name}`.");
        } else {
            self.store(&name.to_string(), value);
        }
    }

    /// The value of one of the source's uniforms, or null if it has no such uniform.
    #[func]
    fn get_parameter(&self, name: StringName) -> Variant {
        self.value_of(&name.to_string()).unwrap_or_default()
    }
}
