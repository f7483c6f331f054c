//! The thread that runs users' shaders, on a device of its own, so that drawing never waits for a readback.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use bytemuck::{cast_slice, pod_collect_to_vec};
use godot::classes::rendering_device::UniformType;
use godot::classes::{RenderingDevice, RenderingServer};
use godot::prelude::*;
use parking_lot::Mutex;

use super::device::Kernel;

/// The most directions in one [`Run`]: a device need only allow 65,535 groups of 64.
pub const MOST_DIRECTIONS: usize = 1 << 21;
/// Runs that are waiting share a readback, up to this many words.
const MOST_WORDS: usize = 1 << 24;

/// One run of `user_ground.glsl`.
pub struct Run {
    pub uniforms: Vec<f32>,
    pub directions: Vec<f32>,
    pub result_words: usize,
    pub looks: bool,
    pub radius: f32,
}

impl Run {
    fn words(&self) -> usize {
        self.uniforms.len() + self.directions.len() + self.result_words
    }
}

enum Job {
    Compile(u64, String, Sender<Result<(), String>>),
    Run(u64, Run, Sender<Vec<f32>>),
    Free(u64),
}

enum Thread {
    NotStarted,
    Running(Sender<Job>, JoinHandle<()>),
    Stopped,
}

static THREAD: Mutex<Thread> = Mutex::new(Thread::NotStarted);

/// A job that is not taken drops its reply's sender, which tells the caller.
fn send(job: Job) {
    let mut thread = THREAD.lock();
    if let Thread::NotStarted = *thread {
        let (sender, receiver) = channel();
        let builder = std::thread::Builder::new().name("celestial-shaders".into());
        *thread =
            Thread::Running(sender, builder.spawn(|| serve(receiver)).expect("the system refused to start a thread"));
    }
    if let Thread::Running(sender, _) = &*thread {
        sender.send(job).ok();
    }
}

/// Frees the device, which must happen before the engine's own goes.
pub fn stop() {
    if let Thread::Running(sender, thread) = std::mem::replace(&mut *THREAD.lock(), Thread::Stopped) {
        drop(sender);
        // A panic there has been reported already.
        thread.join().ok();
    }
}

/// A compiled shader. Calls block until the device has answered.
pub struct LocalKernel(u64);

const NO_DEVICE: &str = "no device could be had to run it on";

impl LocalKernel {
    /// The error is the compiler's log.
    pub fn compile(source: String) -> Result<LocalKernel, String> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (id, (reply, answer)) = (COUNT.fetch_add(1, Ordering::Relaxed), channel());
        send(Job::Compile(id, source, reply));
        answer.recv().unwrap_or_else(|_| Err(NO_DEVICE.into())).map(|()| LocalKernel(id))
    }

    pub fn run(&self, run: Run) -> Result<Vec<f32>, String> {
        let (reply, answer) = channel();
        send(Job::Run(self.0, run, reply));
        answer.recv().map_err(|_| NO_DEVICE.into())
    }
}

impl Drop for LocalKernel {
    fn drop(&mut self) {
        send(Job::Free(self.0));
    }
}

fn serve(jobs: Receiver<Job>) {
    // A device may be used only by the thread that made it.
    let Some(mut device) = RenderingServer::singleton().create_local_rendering_device() else { return };
    let mut kernels = BTreeMap::new();
    while let Ok(first) = jobs.recv() {
        let (mut runs, mut words) = (Vec::new(), 0);
        for job in [first].into_iter().chain(jobs.try_iter()) {
            match job {
                Job::Compile(id, source, reply) => {
                    let compiled = Kernel::compile(&mut device.clone(), &source, |shader| device.free_rid(shader));
                    reply.send(compiled.map(|kernel| kernels.extend([(id, kernel)]))).ok();
                }
                // Whoever waits for a run holds its kernel, so that is not freed meanwhile.
                Job::Run(id, run, reply) => {
                    words += run.words();
                    runs.push((kernels[&id], run, reply));
                }
                Job::Free(id) => kernels.remove(&id).into_iter().for_each(|kernel| device.free_rid(kernel.shader)),
            }
            if words >= MOST_WORDS {
                break;
            }
        }
        if !runs.is_empty() {
            run_together(&mut device, runs, words);
        }
    }
    kernels.into_values().for_each(|kernel| device.free_rid(kernel.shader));
    device.free();
}

fn run_together(device: &mut Gd<RenderingDevice>, runs: Vec<(Kernel, Run, Sender<Vec<f32>>)>, words: usize) {
    let inputs: Vec<f32> =
        runs.iter().flat_map(|(_, run, _)| run.uniforms.iter().chain(&run.directions)).copied().collect();
    let buffer = device.storage_buffer_create(4 * words as u32);
    device.buffer_update(buffer, 0, 4 * inputs.len() as u32, &cast_slice::<f32, u8>(&inputs).into());
    let (mut input, mut output) = (0, inputs.len());
    for (kernel, run, _) in &runs {
        let (set, count) = (kernel.bind(device, 0, [(UniformType::STORAGE_BUFFER, buffer)]), run.directions.len() / 3);
        let places = [input, input + run.uniforms.len(), output, count].map(|word| word as u32);
        let constants = [places, [run.looks.into(), run.radius.to_bits(), 0, 0]];
        kernel.run(device, &[set], constants.as_flattened(), [count.div_ceil(64) as u32, 1]);
        (input, output) = (input + run.uniforms.len() + run.directions.len(), output + run.result_words);
    }
    let bytes =
        device.buffer_get_data_ex(buffer).offset_bytes(4 * input as u32).size_bytes(4 * (words - input) as u32).done();
    device.free_rid(buffer);
    let mut rest = bytes.as_slice();
    for (_, run, reply) in runs {
        let Some(own) = rest.split_off(..4 * run.result_words) else { return };
        reply.send(pod_collect_to_vec(own)).ok();
    }
}
