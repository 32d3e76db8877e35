//! The tokenized program: its opcode table, operands and declarations.

mod access;
mod declaration;
mod decode;
mod decode_operand;
pub mod encode;
mod enums;
mod opcode;
mod operand;
mod program;
mod table;

pub use access::Access;
pub use declaration::*;
pub(crate) use decode_operand::decode_operand;
pub use enums::*;
pub use opcode::*;
pub use operand::*;
pub use program::*;
pub use table::Opcode;
