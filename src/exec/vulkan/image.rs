//! Creates images, and moves texels in and out of them.

use ash::vk::{self, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};

use super::Result;
use super::recording::{Buffer, Recording};
use super::stages::require_that;
use crate::exec::{Format, Texture};
use crate::interface::{ComponentType, Dimension, ImageFormat};

pub const DEPTH_AND_STENCIL: vk::Format = vk::Format::D32_SFLOAT_S8_UINT;

/// Every format that a job can have, as Vulkan and SPIR-V name it.
pub const FORMATS: [(vk::Format, ImageFormat); 9] = [
    (vk::Format::R32_UINT, ImageFormat::R32ui),
    (vk::Format::R32_SINT, ImageFormat::R32i),
    (vk::Format::R32_SFLOAT, ImageFormat::R32f),
    (vk::Format::R32G32_UINT, ImageFormat::Rg32ui),
    (vk::Format::R32G32_SINT, ImageFormat::Rg32i),
    (vk::Format::R32G32_SFLOAT, ImageFormat::Rg32f),
    (vk::Format::R32G32B32A32_UINT, ImageFormat::Rgba32ui),
    (vk::Format::R32G32B32A32_SINT, ImageFormat::Rgba32i),
    (vk::Format::R32G32B32A32_SFLOAT, ImageFormat::Rgba32f),
];

fn names_of(format: Format) -> (vk::Format, ImageFormat) {
    let within_size = match format.component {
        ComponentType::Uint => 0,
        ComponentType::Int => 1,
        ComponentType::Float => 2,
    };
    FORMATS[3 * format.channels.ilog2() as usize + within_size]
}

pub fn vulkan_format(format: Format) -> vk::Format {
    names_of(format).0
}

pub fn image_format(format: Format) -> ImageFormat {
    names_of(format).1
}

#[derive(Clone)]
pub struct Image {
    pub handle: vk::Image,
    pub format: vk::Format,
    /// Without its words.
    pub shape: Texture,
}

impl Image {
    pub fn aspects(&self) -> Aspect {
        match self.format {
            vk::Format::D32_SFLOAT => Aspect::DEPTH,
            DEPTH_AND_STENCIL => Aspect::DEPTH | Aspect::STENCIL,
            _ => Aspect::COLOR,
        }
    }

    pub fn range(&self, aspects: Aspect) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(aspects)
            .level_count(self.shape.mips)
            .layer_count(self.shape.layers)
    }

    /// One copy for each mip, to or from a buffer that is laid out as [`Texture::words`].
    fn regions(&self, aspect: Aspect) -> Vec<vk::BufferImageCopy> {
        let region = |mip| {
            let [width, height, depth] = self.shape.mip_size(mip);
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(aspect)
                .mip_level(mip)
                .layer_count(self.shape.layers);
            vk::BufferImageCopy::default()
                .buffer_offset(4 * self.shape.mip_start(mip) as u64)
                .image_subresource(layers)
                .image_extent(vk::Extent3D { width, height, depth })
        };
        (0..self.shape.mips).map(region).collect()
    }
}

impl Recording<'_> {
    /// An image without content. A `tiled` one is sparse even if all of it is mapped.
    pub fn image(
        &mut self,
        shape: &Texture,
        format: vk::Format,
        usage: Usage,
        tiled: bool,
    ) -> Result<Image> {
        let (gpu, [width, height, depth]) = (self.gpu, shape.size);
        let (kind, mut flags) = match shape.dimension {
            Dimension::TextureCube | Dimension::TextureCubeArray => {
                (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::CUBE_COMPATIBLE)
            }
            other => (vk::ImageType::from_raw(i32::from(other.axes()) - 1), Default::default()),
        };
        if tiled || shape.unmapped {
            let core = &gpu.support.flags.core;
            let sparse = match kind {
                vk::ImageType::TYPE_2D if shape.samples == 1 => core.sparse_residency_image2_d,
                vk::ImageType::TYPE_2D if shape.samples == 4 => core.sparse_residency4_samples,
                vk::ImageType::TYPE_3D => core.sparse_residency_image3_d,
                _ => vk::FALSE,
            };
            require_that(sparse == vk::TRUE, "sparse residency for such an image")?;
            flags |= vk::ImageCreateFlags::SPARSE_BINDING | vk::ImageCreateFlags::SPARSE_RESIDENCY;
        }
        let usage = usage | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let samples = vk::SampleCountFlags::from_raw(shape.samples);
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(kind)
            .format(format)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(shape.mips)
            .array_layers(shape.layers)
            .samples(samples)
            .usage(usage);
        // SAFETY: the device is of this instance.
        let limits = unsafe {
            let (api, tiling) = (&gpu.instance.api, vk::ImageTiling::OPTIMAL);
            api.get_physical_device_image_format_properties(
                gpu.support.physical,
                format,
                kind,
                tiling,
                usage,
                flags,
            )
        };
        let fits = limits.is_ok_and(|it| {
            let most = it.max_extent;
            it.sample_counts.contains(samples)
                && shape.layers <= it.max_array_layers
                && (width <= most.width && height <= most.height && depth <= most.depth)
        });
        // SAFETY: as above.
        let has_tiles = || unsafe {
            let (api, tiling) = (&gpu.instance.api, vk::ImageTiling::OPTIMAL);
            !api.get_physical_device_sparse_image_format_properties(
                gpu.support.physical,
                format,
                kind,
                samples,
                usage,
                tiling,
            )
            .is_empty()
        };
        let fits = fits && (!shape.unmapped || has_tiles());
        let (name, count) = (shape.dimension.name(), shape.samples);
        require_that(fits, &format!("such a {name} of {format:?} with {count} samples"))?;
        // SAFETY: the device takes such an image, and the memory meets its requirements.
        let handle = unsafe {
            let handle = self.objects.own(gpu.device.create_image(&info, None)?);
            if !shape.unmapped {
                let needs = gpu.device.get_image_memory_requirements(handle);
                let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
                if tiled {
                    let all = [vk::SparseMemoryBind::default().size(needs.size).memory(memory)];
                    let images =
                        [vk::SparseImageOpaqueMemoryBindInfo::default().image(handle).binds(&all)];
                    self.bind_tiles(vk::BindSparseInfo::default().image_opaque_binds(&images))?;
                } else {
                    gpu.device.bind_image_memory(handle, memory, 0)?;
                }
            }
            handle
        };
        let image = Image { handle, format, shape: Texture { words: Vec::new(), ..*shape } };
        self.barrier(Some(&image));
        Ok(image)
    }

    pub fn view(
        &mut self,
        image: &Image,
        kind: vk::ImageViewType,
        range: vk::ImageSubresourceRange,
    ) -> Result<vk::ImageView> {
        let info = vk::ImageViewCreateInfo::default()
            .image(image.handle)
            .view_type(kind)
            .format(image.format)
            .subresource_range(range);
        // SAFETY: the range lies within the image, and callers pick a kind that fits it.
        Ok(self.objects.own(unsafe { self.gpu.device.create_image_view(&info, None)? }))
    }

    pub fn upload(
        &mut self,
        texture: &Texture,
        format: vk::Format,
        usage: Usage,
        tiled: bool,
    ) -> Result<Image> {
        if texture.unmapped {
            return self.image(texture, format, usage, tiled);
        }
        if texture.samples > 1 {
            let image = self.image(texture, format, usage | Usage::COLOR_ATTACHMENT, tiled)?;
            self.write_samples(&image, &texture.words)?;
            return Ok(image);
        }
        let image = self.image(texture, format, usage, tiled)?;
        let source = self.buffer(&texture.words)?.handle;
        let (layout, regions) = (vk::ImageLayout::GENERAL, image.regions(image.aspects()));
        // SAFETY: `Job::check` has seen that the words fill the image.
        unsafe {
            let device = &self.gpu.device;
            device.cmd_copy_buffer_to_image(self.commands, source, image.handle, layout, &regions);
        }
        self.barrier(None);
        Ok(image)
    }

    /// The buffer will be laid out as [`Texture::words`], except that stencil values are packed
    /// into bytes if there is one sample.
    pub fn download(&mut self, image: &Image, aspect: Aspect) -> Result<Buffer> {
        let buffer = self.buffer(&vec![0; image.shape.word_count()])?;
        if image.shape.samples > 1 {
            self.read_samples(image, aspect, buffer)?;
            return Ok(buffer);
        }
        let (layout, regions) = (vk::ImageLayout::GENERAL, image.regions(aspect));
        // SAFETY: the buffer has room for the whole image.
        unsafe {
            let (device, commands) = (&self.gpu.device, self.commands);
            device.cmd_copy_image_to_buffer(
                commands,
                image.handle,
                layout,
                buffer.handle,
                &regions,
            );
        }
        self.barrier(None);
        Ok(buffer)
    }
}
