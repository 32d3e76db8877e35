//! Translation, with any options. Every module must be valid.

use dxspv::Translator;

use super::Target;
use crate::{corpus, exercise, mutator, validator};

pub const TARGET: Target = Target {
    mutator: Some(mutator::damage_shader),
    ..Target::new("program", run, corpus::shaders)
};

fn run(input: &[u8]) -> bool {
    let mut input = input.to_vec();
    mutator::sign(&mut input);
    if let Some((words, target)) = exercise::pass_through(&input) {
        validator::assert_valid(&words, target);
    }
    let Some((words, target)) = exercise::translate(&input, &mut Translator::new()) else {
        return false;
    };
    validator::assert_valid(&words, target);
    true
}
