//! Does with a damaged shader what a host would, and panics if the answers contradict each other.

use dxspv::unstable::Container;
use dxspv::{Options, Shader, Target, Translator};

use crate::settings;

/// The shader in an input, and the options that follow it.
pub fn decode(input: &[u8]) -> Option<(Shader, Options)> {
    let shader = Shader::decode(input, &Options::new()).ok()?;
    let options = settings::options(&input[Container::parse(input).ok()?.bytes().len()..], &shader);
    Some((shader, options))
}

/// Translates and reflects an input. `used` is a translator that has seen other inputs.
pub fn translate(input: &[u8], used: &mut Translator) -> Option<(Vec<u32>, Target)> {
    let Some((shader, options)) = decode(input) else {
        assert!(used.translate(input, &Options::new()).is_err(), "only decoding refuses it");
        return None;
    };
    let result = Translator::new().translate_shader(&shader, &options);
    assert!(used.translate(input, &options) == result, "a used translator gives another result");
    let reflection = used.reflect(&shader, &options);
    let (words, expected) = result.ok()?.into_parts();
    assert!(reflection == Ok(expected), "reflecting gives another result than translating");
    Some((words, options.target()))
}
