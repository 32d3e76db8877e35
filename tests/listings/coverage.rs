//! The shaders in `corpus/` use the whole instruction set, and round-trip.

use std::fs;
use std::path::Path;

use dxspv::unstable::exec::Case;
use dxspv::unstable::vocabulary::{all_terms, terms_of};

use crate::common::files_under;
use crate::support::*;

#[test]
fn the_corpus_uses_every_opcode_system_value_operand_and_dimension() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let mut containers = Vec::new();
    for path in files_under(&corpus, "asm") {
        containers.push((assembled(&fs::read_to_string(&path).unwrap()), path));
    }
    for path in files_under(&corpus, "case") {
        let case = Case::parse(&fs::read_to_string(&path).unwrap());
        let case = case.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        containers.extend(case.listings.into_iter().map(|it| (it.container, path.clone())));
    }
    let mut unused = all_terms();
    for (dxbc, path) in containers {
        round_trip(&dxbc).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        unused = &unused - &terms_of(decoded(&dxbc).program());
    }
    assert!(unused.is_empty(), "no shader in corpus/ uses {unused:?}");
}
