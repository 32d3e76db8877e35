//! Listings in fxc's syntax.
//!
//! Each construct has one file that both prints and reads it. The printer reads back every line
//! that it writes, and adds an `@` comment wherever the text alone would give other bytes.

mod assemble;
mod components;
mod cursor;
mod custom_data;
mod declaration;
mod derive;
mod disassemble;
mod encoding;
mod instruction;
mod layouts;
mod number;
mod operand;
mod preamble;
mod short_swizzle;
mod signature_row;
mod slips;
mod statement;
mod tables;
pub mod vocabulary;

#[cfg(feature = "exec")]
pub use assemble::assemble_from_line;
pub use assemble::{assemble, place_in_listing};
pub use components::{components, mask_letters, mask_of};
pub use disassemble::disassemble;
pub use encoding::{decode_text, decode_within};
pub use preamble::{looks_like_listing, starts_as_listing};

/// Appends formatted text to a `String`, which can't fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        let _ = write!($out, $($format)*);
    }};
}
use put;

/// The items with `separator` between them.
fn joined<T: AsRef<str>>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let mut text = String::new();
    for (index, item) in items.into_iter().enumerate() {
        text += if index == 0 { "" } else { separator };
        text += item.as_ref();
    }
    text
}

/// The one of `all` with this name, in any letter case.
fn named<T: Copy>(all: &[T], name_of: fn(T) -> &'static str, name: &str) -> Option<T> {
    all.iter().copied().find(|&item| name_of(item).eq_ignore_ascii_case(name))
}

/// The value that `table` has for this name, in any letter case.
fn looked_up<T: Copy>(table: &[(T, &'static str)], name: &str) -> Option<T> {
    named(table, |row| row.1, name).map(|row| row.0)
}

/// The names of the bits of `flags` that `table` has.
fn flag_names(table: &[(u32, &'static str)], flags: u32) -> impl Iterator<Item = &'static str> {
    table.iter().filter(move |(flag, _)| flags & flag != 0).map(|row| row.1)
}
