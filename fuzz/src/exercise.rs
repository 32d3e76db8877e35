//! Does with a damaged shader what a host would, and panics if the answers contradict each other.

use dxspv::unstable::Container;
use dxspv::{Options, Primitive, Shader, Target, Translator};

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

/// Translates the pass-through shader for an input's outputs. The input's length picks the primitive,
/// and leaves most inputs out, since their code has no say here.
pub fn pass_through(input: &[u8]) -> Option<(Vec<u32>, Target)> {
    use Primitive::*;
    let primitives = [Point, Line, Triangle, LineAdjacency, TriangleAdjacency];
    let primitive = *primitives.get(input.len() / 4 % 23)?;
    let shader = Shader::decode_pass_through(input, primitive, &Options::new()).ok()?;
    let options = settings::options(&input[Container::parse(input).ok()?.bytes().len()..], &shader);
    let translation = Translator::new().translate_shader(&shader, &options).ok()?;
    Some((translation.into_parts().0, options.target()))
}
