//! Why a command failed: its message on standard error, and its exit status.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use dxspv::{Error, TextPosition};

pub use crate::batch::name_of;
use crate::batch::{explain, printable, printable_lines};

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    /// Status 2: arguments that don't go together.
    Usage(String),
    /// Status 1, with the whole text to print.
    Failed(String),
    /// Status 1. The command has already said why.
    Reported,
}

impl Failure {
    /// A failure that concerns no single file.
    pub fn new(message: impl Display) -> Self {
        Self::Failed(format!("error: {}", printable_lines(&message.to_string())))
    }

    /// A failure to read or write `path`, or any other that names it.
    pub fn about(path: &Path, message: impl Display) -> Self {
        Self::new(format_args!("{}: {message}", name_of(path)))
    }

    /// The library's refusal of what `path` holds. A mistake in a text shows its line.
    pub fn in_file(path: &Path, error: &Error) -> Self {
        match error.text_position() {
            Some(position) => {
                Self::Failed(snippet(&name_of(path), &printable(error.message()), position))
            }
            None => Self::about(path, printable(&explain(error))),
        }
    }

    /// Prints the message, and returns the exit status.
    pub fn report(&self) -> ExitCode {
        match self {
            Self::Usage(message) => {
                tell(format_args!("error: {message}\n\nFor more information, try '--help'."));
                return ExitCode::from(2);
            }
            Self::Failed(text) => tell_verbatim(text),
            Self::Reported => {}
        }
        ExitCode::FAILURE
    }
}

/// Prints a line on standard error, which may be closed.
pub fn tell(message: impl Display) {
    tell_verbatim(&printable_lines(&message.to_string()));
}

/// For a text that is printable but for its colours.
fn tell_verbatim(message: &str) {
    let _ = writeln!(std::io::stderr().lock(), "{message}");
}

fn snippet(file: &str, message: &str, position: &TextPosition) -> String {
    let line = position.source_line();
    let column = line.char_indices().nth(position.column() - 1).map_or(line.len(), |(at, _)| at);
    let (before, rest) = (printable_lines(&line[..column]), printable_lines(&line[column..]));
    // The final space gives a mistake at the end of the line something to point at.
    let (line, start) = (format!("{before}{rest} "), before.len());
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let word = line[start..].find(|letter| !is_word(letter)).unwrap_or(0);
    let letter = line[start..].chars().next().map_or(0, char::len_utf8);
    let source = Snippet::source(&line)
        .path(file)
        .line_start(position.line())
        .annotation(AnnotationKind::Primary.span(start..start + word.max(letter)));
    let coloured = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[Level::ERROR.primary_title(message).element(source)])
}
