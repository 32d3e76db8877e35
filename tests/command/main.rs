//! The `dxspv` command as users run it, and the files that it reads and writes.

#![cfg(feature = "cli")]

mod archives;
mod baselines;
#[path = "../common/batch.rs"]
mod batch;
#[path = "../common/archives.rs"]
mod builders;
mod check;
mod class_linkage;
#[path = "../common/mod.rs"]
mod common;
mod convert;
mod corpus;
mod devices;
mod engines;
mod extract;
mod guard;
mod limits;
mod names;
mod options_file;
mod output_folders;
mod pack;
mod page;
mod pruning;
mod sandbox;
mod saved_text;
mod shards;
mod single;
mod source_code;
mod statistics;
mod stored;
mod streams;
mod trees;
mod validator;
mod workers;
