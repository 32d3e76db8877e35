//! Owns Vulkan objects, and destroys them together in the reverse order of their creation.

use ash::vk::{self, Handle};

use super::device::Gpu;

#[derive(Default)]
pub struct Objects(Vec<(vk::ObjectType, u64)>);

impl Objects {
    pub fn own<T: Handle + Copy>(&mut self, handle: T) -> T {
        self.0.push((T::TYPE, handle.as_raw()));
        handle
    }

    pub fn destroy(&mut self, gpu: &Gpu) {
        if gpu.is_lost.get() {
            return self.0.clear();
        }
        for (kind, raw) in self.0.drain(..).rev() {
            macro_rules! by_type {
                ($($kind:ident $destroy:ident,)*) => {
                    match kind {
                        // SAFETY: the handle is of this type and this device, which is idle.
                        $(vk::ObjectType::$kind => unsafe { gpu.device.$destroy(Handle::from_raw(raw), None) },)*
                        _ => unreachable!("the runner creates no {kind:?}"),
                    }
                };
            }
            by_type! {
                BUFFER destroy_buffer,
                BUFFER_VIEW destroy_buffer_view,
                COMMAND_POOL destroy_command_pool,
                DESCRIPTOR_POOL destroy_descriptor_pool,
                DESCRIPTOR_SET_LAYOUT destroy_descriptor_set_layout,
                DEVICE_MEMORY free_memory,
                FENCE destroy_fence,
                IMAGE destroy_image,
                IMAGE_VIEW destroy_image_view,
                PIPELINE destroy_pipeline,
                PIPELINE_CACHE destroy_pipeline_cache,
                PIPELINE_LAYOUT destroy_pipeline_layout,
                SAMPLER destroy_sampler,
                SHADER_MODULE destroy_shader_module,
            }
        }
    }
}
