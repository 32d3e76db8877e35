//! The container, its signatures and its names, through to a listing.

#[path = "../../../tests/common/classes.rs"]
mod classes;

use dxspv::unstable::Container;
use dxspv::{ClassLinkage, Options, Shader};

use super::Target;
use crate::{corpus, mutator};

pub const TARGET: Target =
    Target { mutator: Some(mutator::damage_container), ..Target::new("container", run, seeds) };

/// No listing gives an `IFCE` chunk.
fn seeds() -> Vec<Vec<u8>> {
    [vec![classes::container("", &classes::chunk())], corpus::shaders()].concat()
}

fn run(input: &[u8]) -> bool {
    let lenient = Options::new().with_ignore_checksum(true).with_debug_names(true);
    let is_signed = Container::parse(input).is_ok_and(|it| it.verify_checksum().is_ok());
    if let Ok(linkage) = ClassLinkage::decode(input) {
        for variable in linkage.variables().iter().take(8) {
            let _ = linkage.instance_named(0, variable.name(), variable.elements() - 1);
        }
    }
    let Ok(shader) = Shader::decode(input, &lenient) else { return false };
    assert_eq!(Shader::decode(input, &Options::new()).is_ok(), is_signed);
    let _ = dxspv::reflect(input, &lenient).map(|reflection| reflection.to_json());

    let listing = dxspv::disassemble(&shader);
    let again = dxspv::assemble(&listing).unwrap_or_else(|error| panic!("{error} in\n{listing}"));
    let code = |bytes| Container::parse(bytes).and_then(|it| it.code()).unwrap().data;
    assert!(code(input) == code(&again), "this assembles to other code:\n{listing}");
    true
}
