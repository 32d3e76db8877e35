//! The stages of a pipeline, translated together.

use std::ptr::{NonNull, null_mut};

use super::module::Module;
use super::{Status, required, run};
use crate::capi::{array, with_scratch};
use crate::{Options, Shader};

/// Translates the `count` shaders of one pipeline, in any order, and links them. A stage keeps only
/// the code, inputs and bindings that a later one needs. `modules[i]` is that of `shaders[i]` with
/// `options[i]`; `options` itself may be NULL too. Stream output, point size, clip planes, the fog
/// source and the Y flip go to the last stage before the rasterizer, whichever options have them.
/// A failure sets all modules to NULL.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_translate_pipeline(
    shaders: *const Option<&Shader>,
    options: *const Option<&Options>,
    count: usize,
    modules: *mut *mut Module,
) -> Status {
    run(|| {
        let modules = required(NonNull::new(modules), "the pointer for the result")?;
        (0..count).for_each(|at| modules.add(at).write(null_mut()));
        let shaders = required((!shaders.is_null()).then(|| array(shaders, count)), "shaders")?;
        let (options, defaults) = (array(options, count), Options::new());
        let mut stages = Vec::new();
        for (at, &shader) in shaders.iter().enumerate() {
            let options = options.get(at).copied().flatten().unwrap_or(&defaults);
            stages.push((required(shader, "a shader")?, options));
        }
        let translations = with_scratch(|scratch| scratch.translator.translate_pipeline(&stages))?;
        for (at, translation) in translations.into_iter().enumerate() {
            modules.add(at).write(Box::into_raw(Box::new(Module::new(translation.into_parts()))));
        }
        Ok(())
    })
}
