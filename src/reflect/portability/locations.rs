//! Without the `Component` decoration, the varyings of a location are parts of one vector.

use crate::container::signature::SignatureKind;
use crate::interface::{ComponentType, Reflection, SignatureElement, Stage, Varying};
use crate::reflect::Analyzed;
use crate::reflect::needs::add_warning;

/// Two stages must agree on that vector's type, though the later one may lack the last elements of
/// the register. So it is the type of the first.
pub(super) fn give_each_one_type(reflection: &mut Reflection, analyzed: Analyzed) {
    let (inputs, outputs) = reflection.varyings.split_at_mut(reflection.first_output);
    let is_captured = outputs.iter().any(|output| output.capture.is_some());
    let mut hides_integers = false;
    for (side, is_input) in [(inputs, true), (if is_captured { &mut [] } else { outputs }, false)] {
        for at in 0..side.len() {
            let varying = &side[at];
            let is_beside = |other: &&Varying| other.shares_location_with(varying);
            let Some(first) = side.iter().find(is_beside) else { continue };
            let ty = agreed_type(analyzed, varying, is_input).unwrap_or(first.component_type);
            hides_integers |= ty == ComponentType::Float && varying.component_type != ty;
            side[at].component_type = ty;
        }
    }
    if hides_integers {
        let warning = "an integer shares its location with a float, and travels as a float's bits";
        add_warning(&mut reflection.warnings, warning);
    }
}

/// The type of the first element in the signature that both stages go by.
fn agreed_type(analyzed: Analyzed, varying: &Varying, is_input: bool) -> Option<ComponentType> {
    let (shader, options) = (analyzed.shader, analyzed.context.options);
    let (neighbour, own) = match (analyzed.context.stage, is_input) {
        (Stage::Vertex, true) | (Stage::Pixel, false) => return None,
        _ if varying.is_patch => (None, shader.patch_constant_signature()),
        (_, true) => (options.previous_stage.as_deref(), shader.signature(SignatureKind::Input)),
        (Stage::Hull, false) => (None, shader.signature(SignatureKind::Output)),
        (_, false) => (options.next_stage.as_deref(), shader.signature(SignatureKind::Output)),
    };
    let register = if varying.is_patch { varying.register.into() } else { varying.location? };
    let elements = neighbour.unwrap_or(own).iter().filter(|it| it.register == register);
    elements.min_by_key(|it| it.mask.trailing_zeros()).map(SignatureElement::component_type)
}
