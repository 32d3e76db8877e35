//! What the library's modules and reflection look like. `tests/cases` checks what they compute.

#![cfg(feature = "cli")]

mod addresses;
mod barriers;
#[path = "../common/mod.rs"]
mod common;
mod commuting;
mod demotion;
mod devices;
mod discards;
mod economy;
mod gpu_forms;
mod interface;
mod keys;
mod late_state;
mod limits;
mod linking;
mod module;
mod proportion;
mod refusals;
mod reuse;
mod vulkan_rules;
