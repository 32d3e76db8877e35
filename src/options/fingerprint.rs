//! A hash of the options that is the same on every machine and in every release.

use std::hash::{Hash, Hasher};

use md5::{Digest, Md5};

use super::Options;

impl Options {
    /// A key for caches. Options that give different modules have different fingerprints.
    ///
    /// Settings at their default leave no trace in it, so new settings keep old keys valid.
    /// [`Options::with_ignore_checksum`] changes no module, and doesn't count.
    pub fn fingerprint(&self) -> [u8; 16] {
        let mut hasher = PortableHasher(Md5::new());
        let defaults = Self::default();
        macro_rules! feed {
            ($($field:ident)*) => {
                // Naming every field here makes a forgotten one a compile error.
                let Self { ignore_checksum: _, $($field),* } = self;
                $(if *$field != defaults.$field {
                    stringify!($field).hash(&mut hasher);
                    $field.hash(&mut hasher);
                })*
            };
        }
        feed! {
            target debug_names entry_point missing_features combined_samplers layout rules
            push_constants raw_resources raw_uavs counters sample_counts uav_formats unbound
            comparisons immediate_constants_buffer class_instances rasterizer_samples
            output_swizzles output_types dual_source_blending flat_inputs stream_output tessellator
            max_tess_factor point_size flip_y vertex_locations previous_stage next_stage workarounds
        }
        hasher.0.finalize().into()
    }
}

/// Takes integers at one width on every machine.
struct PortableHasher(Md5);

impl Hasher for PortableHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn write_u32(&mut self, value: u32) {
        self.write(&value.to_le_bytes());
    }

    fn write_u64(&mut self, value: u64) {
        self.write(&value.to_le_bytes());
    }

    fn write_usize(&mut self, value: usize) {
        self.write_u64(value as u64);
    }

    fn finish(&self) -> u64 {
        u128::from_le_bytes(self.0.clone().finalize().into()) as u64
    }
}
