//! Unity's files. A bundle holds serialized files, those hold objects, and a shader object holds
//! its variants as compressed blobs.

mod bundle;
mod serialized;
mod shader;

pub use bundle::{BUNDLE, bundle, embedded_bundle};
pub use serialized::serialized_file;
