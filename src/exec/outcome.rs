//! What a job leaves behind: named arrays of words, or the reason why there are none.

use std::collections::BTreeMap;
use std::fmt;

use crate::error::Error;
use crate::interface::Register;

pub type Outcome = BTreeMap<Output, Vec<u32>>;

/// What stream output buffers hold at the start.
pub const UNWRITTEN: u32 = 0xdead_beef;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Output {
    /// Every UAV of the job, laid out as it went in.
    Uav(Register),
    /// One word for every buffer UAV of the job.
    Counter(Register),
    /// A render target, by layer, y, x, sample and its four channels.
    Target(u32),
    /// By layer, y, x and sample.
    Depth,
    Stencil,
    /// Without a pixel shader: four words of an `o#` for each vertex, by instance and in order.
    /// Strips come as lists. Components that the signature lacks are 0.
    Vertices {
        stream: u32,
        register: u32,
    },
    /// With the stream output option: a buffer, up to the end of the last vertex.
    StreamBuffer(u32),
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uav(register) => write!(f, "{register}"),
            Self::Counter(register) => write!(f, "{register}.counter"),
            Self::Target(index) => write!(f, "rt{index}"),
            Self::Depth => f.write_str("depth"),
            Self::Stencil => f.write_str("stencil"),
            Self::Vertices { stream: 0, register } => write!(f, "o{register}"),
            Self::Vertices { stream, register } => write!(f, "m{stream}.o{register}"),
            Self::StreamBuffer(index) => write!(f, "so{index}"),
        }
    }
}

/// Why a job has no outcome.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// This executor lacks something that the job needs.
    #[error("{0}")]
    Skipped(String),
    #[error("{0}")]
    Translation(#[from] Error),
    /// The job is inconsistent, a validation message came, or the device failed.
    #[error("{0}")]
    Failed(String),
}
