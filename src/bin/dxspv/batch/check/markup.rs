//! Text inside XML and HTML.

use std::fmt::{self, Write};

use crate::batch::printable::is_hidden;

/// Prints text so that it stays text in XML and HTML, in an element or a quoted attribute.
pub struct Markup<'a>(pub &'a str);

impl fmt::Display for Markup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            '\n' | '\t' => f.write_char(letter),
            // XML has no way at all to hold these two.
            '\u{fffe}' | '\u{ffff}' => write!(f, "{}", letter.escape_default()),
            _ if is_hidden(letter) => write!(f, "{}", letter.escape_default()),
            _ => f.write_char(letter),
        })
    }
}
