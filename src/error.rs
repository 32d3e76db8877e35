//! The one error type: what went wrong, and where.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The cause of an [`Error`], for callers that react to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is no DXBC container.
    NotDxbc,
    /// The input is DXIL (Shader Model 6).
    Dxil,
    /// The input is Direct3D 9 bytecode (Shader Model 1 to 3).
    LegacyBytecode,
    /// The input is HLSL source.
    HlslSource,
    /// The container's checksum does not match its content.
    Checksum,
    /// The input breaks a rule of its format.
    Malformed,
    /// A text has a mistake; see [`Error::text_position`].
    Syntax,
    /// The container holds no shader with an entry point, such as a library or a root signature.
    NoEntryPoint,
    /// The input is well formed, but has no translation.
    Unsupported,
    /// The shader needs a Vulkan feature that the options rule out.
    MissingFeature,
    /// A count passes a limit of Direct3D, SPIR-V, dxspv or the described device.
    LimitExceeded,
    /// The options contradict themselves or the shader, as when a register has no binding.
    InvalidOptions,
    /// Reading or writing a file failed.
    Io,
}

/// A place in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextPosition {
    line: usize,
    column: usize,
    source_line: String,
}

impl TextPosition {
    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The text of the line.
    pub fn source_line(&self) -> &str {
        &self.source_line
    }
}

/// Why an input was refused. It prints as `byte 0x1a4, instruction 12 (ld): t9 is not declared`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    byte_offset: Option<usize>,
    instruction: Option<(usize, &'static str)>,
    text_position: Option<TextPosition>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            byte_offset: None,
            instruction: None,
            text_position: None,
        }))
    }

    /// Adds the offset in the container, unless a more exact one is known.
    #[cold]
    pub(crate) fn at_byte(mut self, offset: usize) -> Self {
        self.0.byte_offset.get_or_insert(offset);
        self
    }

    #[cold]
    pub(crate) fn in_instruction(mut self, index: usize, mnemonic: &'static str) -> Self {
        self.0.instruction.get_or_insert((index, mnemonic));
        self
    }

    /// Says which of a pipeline's shaders is at fault.
    #[cold]
    pub(crate) fn in_stage(mut self, stage: impl fmt::Display) -> Self {
        self.0.message = format!("{stage} shader: {}", self.0.message);
        self
    }

    /// Adds the line and column of byte `offset` in `text`.
    #[cold]
    pub(crate) fn in_text(mut self, text: &str, offset: usize) -> Self {
        let offset =
            (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
        let before = &text[..offset];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        self.0.text_position.get_or_insert_with(|| TextPosition {
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            source_line: text[line_start..].lines().next().unwrap_or("").to_owned(),
        });
        self
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The description, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The place in a binary input.
    pub fn byte_offset(&self) -> Option<usize> {
        self.0.byte_offset
    }

    /// The index and mnemonic of the instruction at fault. Declarations count, from 0.
    pub fn instruction(&self) -> Option<(usize, &str)> {
        self.0.instruction
    }

    /// The place in a text input.
    pub fn text_position(&self) -> Option<&TextPosition> {
        self.0.text_position.as_ref()
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = &self.text_position {
            write!(f, "line {}, column {}: ", position.line, position.column)?;
        }
        if let Some(offset) = self.byte_offset {
            let separator = if self.instruction.is_some() { ',' } else { ':' };
            write!(f, "byte {offset:#x}{separator} ")?;
        }
        if let Some((index, mnemonic)) = self.instruction {
            write!(f, "instruction {index} ({mnemonic}): ")?;
        }
        f.write_str(&self.message)
    }
}

/// `error!(Malformed, "format", arguments)` builds an [`Error`].
macro_rules! error {
    ($kind:ident, $($format:tt)*) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, format_args!($($format)*))
    };
}

/// Returns an [`Error`] from the enclosing function.
macro_rules! bail {
    ($($arguments:tt)*) => {
        return Err($crate::error::error!($($arguments)*))
    };
}

/// Unwraps an `Option` that an earlier phase has made sure of. If that promise is broken, a debug
/// build panics, so tests and fuzzing find it. A release build goes on with the default, or with
/// what follows `else`, since a panic would end a game.
macro_rules! invariant {
    ($option:expr) => {
        $crate::error::invariant!($option, else Default::default())
    };
    ($option:expr, else $otherwise:expr) => {
        match $option {
            Some(value) => value,
            None => {
                debug_assert!(false, "broken invariant: {}", stringify!($option));
                $otherwise
            }
        }
    };
}

pub(crate) use {bail, error, invariant};
