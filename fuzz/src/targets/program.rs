//! Translation, with any options. Every module must be valid.

use std::cell::RefCell;

use dxspv::Translator;

use super::Target;
use crate::validator::Validator;
use crate::{corpus, exercise, mutator};

pub const TARGET: Target = Target {
    mutator: Some(mutator::damage_shader),
    ..Target::new("program", run, corpus::shaders)
};

fn run(input: &[u8]) -> bool {
    thread_local!(static VALIDATOR: RefCell<Validator> = RefCell::new(Validator::new()));
    let mut input = input.to_vec();
    mutator::sign(&mut input);
    let Some((words, target)) = exercise::translate(&input, &mut Translator::new()) else {
        return false;
    };
    let verdict = VALIDATOR.with_borrow_mut(|validator| validator.check(&words, target));
    verdict.unwrap_or_else(|complaint| panic!("the module is invalid: {complaint}"));
    true
}
