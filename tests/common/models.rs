//! Options that move all of some shaders' buffers or descriptors into another binding model.

use dxspv::{
    Binding, BindingRule, BindingSource, DescriptorType, HostValue, Options, Shader, Translator,
    Use,
};

const TABLE_SET: u32 = 1;
/// What an unbounded or a long range gets of a heap.
const LONGEST_RANGE: u32 = 600;
/// Vulkan guarantees so many bytes of push constants.
const PUSHED_BYTES: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// Buffers by address with no bounds, as root descriptors are.
    RootAddresses,
    /// Buffers by address, with their sizes in an offset table.
    SizedAddresses,
    /// Every descriptor in a heap that is checked, behind an offset table.
    Heaps,
}

impl Model {
    pub const ALL: [Self; 3] = [Self::RootAddresses, Self::SizedAddresses, Self::Heaps];

    /// `base` with a rule for each register that the shaders use under it.
    pub fn options(self, shaders: &[Shader], base: &Options) -> Options {
        let mut options = base.clone();
        let (mut next_element, mut next_byte) = (0, 0);
        for reflection in shaders.iter().flat_map(|it| Translator::new().reflect(it, base)) {
            for binding in reflection.bindings() {
                let rule = match self {
                    Self::Heaps => in_heap(binding, next_element),
                    _ => by_address(binding, &mut next_byte),
                };
                let Some(mut rule) = rule else { continue };
                if self != Self::RootAddresses {
                    rule = rule.with_offset_table(TABLE_SET, 0);
                }
                let count = binding.register_count();
                let rule = rule.with_count(count).with_array_offset(next_element);
                options = options.with_binding(rule.with_stage(reflection.stage()));
                // The runner pushes offsets of up to 7.
                next_element += count.unwrap_or(u32::MAX).min(LONGEST_RANGE) + 8;
            }
        }
        if self == Self::Heaps {
            let size = HostValue::Constant(next_element);
            return options.with_heap_sizes(size, size).with_storage_constant_buffers(true);
        }
        if next_byte > PUSHED_BYTES { options.with_pushed_buffer(TABLE_SET, 2) } else { options }
    }
}

fn is_the_hosts(binding: &Binding) -> bool {
    use BindingSource::*;
    matches!(binding.source(), ConstantBufferTable | SamplerTable | ResourceTable(..))
        || binding.source().register().is_some()
}

fn in_heap(binding: &Binding, element: u32) -> Option<BindingRule> {
    let rule = BindingRule::new(binding.source(), TABLE_SET + 1, binding.descriptor_type() as u32);
    is_the_hosts(binding).then(|| rule.with_short_pushed_offset(2 * (element % 5)))
}

fn by_address(binding: &Binding, next_byte: &mut u32) -> Option<BindingRule> {
    use DescriptorType::{StorageBuffer, UniformBuffer};
    if !is_the_hosts(binding) || !matches!(binding.descriptor_type(), StorageBuffer | UniformBuffer)
    {
        return None;
    }
    if binding.register_count() != Some(1) || binding.has_use(Use::DynamicIndex) {
        return Some(BindingRule::address_table(binding.source(), TABLE_SET, 1));
    }
    *next_byte += 8;
    Some(BindingRule::pushed_address(binding.source(), *next_byte - 8))
}
