//! The tokenized program: its opcode table, operands and declarations.

mod declaration;
mod decode;
mod decode_operand;
pub mod encode;
mod enums;
mod opcode;
mod operand;
mod orders;
mod program;
mod register;
mod table;

pub use declaration::*;
pub(crate) use decode_operand::decode_operand;
pub use enums::*;
pub use opcode::*;
pub use operand::*;
pub use orders::Order;
pub use program::*;
pub use register::*;
pub use table::Opcode;
