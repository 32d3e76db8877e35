//! The key under which a host can store a translation.

use sha2::{Digest, Sha256};

use crate::options::{Encode, Options};
use crate::shader::Shader;

/// The crate's version, a `+`, and a hash of the translator's sources. It changes whenever a
/// translation can.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("DXSPV_SOURCE_HASH"));

impl Shader {
    /// A SHA-256 hash of all that a translation depends on: the shader's content, the options and
    /// [`VERSION`]. Equal keys mean equal translations.
    ///
    /// ```
    /// use dxspv::{Options, Shader};
    ///
    /// let options = Options::new();
    /// let shader = Shader::decode(&dxspv::assemble("vs_5_0\n ret")?, &options)?;
    /// assert_ne!(shader.cache_key(&options), shader.cache_key(&options.with_flip_y(true)));
    /// # Ok::<(), dxspv::Error>(())
    /// ```
    pub fn cache_key(&self, options: &Options) -> [u8; 32] {
        let mut hasher = Sha256::new();
        VERSION.encode(&mut hasher);
        self.program.tokens.encode(&mut hasher);
        self.signatures.iter().for_each(|signature| signature.encode(&mut hasher));
        (&self.names, self.feature_flags).encode(&mut hasher);
        if options.debug_names {
            hasher.update(Sha256::digest(self.definitions()));
        }
        options.encode(&mut hasher);
        hasher.finalize().into()
    }
}
