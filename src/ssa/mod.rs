//! Writes functions in SSA form, from code that is already structured, in one forward pass.
//!
//! Its user has *slots*: variables of four 32-bit components. Each component holds a [`Lane`], which
//! is a literal or a part of some [`Value`]. Copying lanes writes no code. Shuffles and casts are
//! made when a use needs one value, and phis where control flow merges.
//!
//! Every value knows whether it may differ between invocations, and results inherit that from their
//! operands. Nothing here knows the language that is being translated.

mod flow;
mod instructions;
mod integer;
mod join;
mod lanes;
mod memory;
mod origins;
mod phis;
#[cfg(test)]
mod tests;

use spirv::Op;

use crate::interface::Target;
use crate::spv::{Builder, Cache, FunctionId, LabelId, Position, Type};
pub use flow::{Jump, Test};
pub use instructions::{Exactness, Operation, Reuse};
pub use integer::IntOp;
pub use lanes::{Lane, Lanes, Uniformity, Value};
pub use memory::{DescriptorKey, ImageOptions, Memo};
pub use origins::Origin;

/// The function that is being written, and the module that it goes into.
///
/// Invariant: a remembered value dominates the open block. Each branch has a scope of its own in
/// the cache, and the outermost scope is the *prologue*: the start of the first block.
#[derive(Default)]
pub struct Function {
    spv: Builder,
    cache: Cache<Value>,
    /// Serves while [`Function::define`] writes another function.
    spare_cache: Cache<Value>,
    slots: phis::Slots,
    flow: flow::Flow,
    /// `None` in unreachable code.
    block: Option<LabelId>,
    prologue: Prologue,
    /// Sorted by [`Lane::code`].
    origins: Vec<(u32, Origin)>,
    follows_addresses: bool,
}

/// The end of a function's prologue.
#[derive(Clone, Copy, Default)]
pub struct Prologue(Position);

impl Function {
    /// Starts a module of about `size` instructions, in the buffers at hand.
    pub fn begin_module(&mut self, target: Target, size: usize) {
        self.spv.reset(target, size);
        self.origins.clear();
        self.follows_addresses = false;
        self.flow.begin_module();
    }

    /// For types, variables, decorations and all else that stands outside functions.
    pub fn module(&mut self) -> &mut Builder {
        &mut self.spv
    }

    pub fn written(&self) -> &Builder {
        &self.spv
    }

    /// Starts a function of about `size` instructions, without parameters or result.
    pub fn begin(&mut self, id: FunctionId, size: usize) {
        self.block = Some(self.spv.begin_function(id, None, []).0);
        self.flow.begin_function();
        self.return_to(Prologue(self.spv.position()), size);
    }

    /// Ends the function, with a return if its end can be reached.
    pub fn end(&mut self) {
        debug_assert!(!self.is_nested());
        if self.is_reachable() {
            self.terminate(Op::Return);
        }
        self.spv.statement(Op::FunctionEnd, []);
    }

    /// Writes another function, in the middle of this one. Its `body` knows none of this one's
    /// values, and may use no slot.
    pub fn define<const N: usize>(
        &mut self,
        result: Option<Type>,
        parameters: [Type; N],
        size: usize,
        body: impl FnOnce(&mut Self, [Value; N]) -> Option<Value>,
    ) -> FunctionId {
        let (start, id) = (self.spv.position(), self.spv.new_id());
        let (block, ids) = self.spv.begin_function(id, result, parameters);
        let callers_block = self.block.replace(block);
        std::mem::swap(&mut self.cache, &mut self.spare_cache);
        self.cache.reset(size);
        // A call inherits the uniformity of its arguments, whatever the body does with them.
        let values =
            std::array::from_fn(|at| Value::new(ids[at], parameters[at], Uniformity::Uniform));
        match body(self, values) {
            Some(value) => self.statement(Op::ReturnValue, [value]),
            None => self.statement(Op::Return, []),
        }
        self.spv.statement(Op::FunctionEnd, []);
        self.spv.move_code(start, Position::END);
        std::mem::swap(&mut self.cache, &mut self.spare_cache);
        self.block = callers_block;
        id
    }

    /// Runs `make` at the start of the function, so that its result serves everywhere.
    #[inline]
    pub fn in_prologue<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.enter_prologue();
        let result = make(self);
        self.leave_prologue(mark);
        result
    }

    /// [`Self::in_prologue`] in two halves, for a caller that needs more than the function between.
    #[must_use]
    pub fn enter_prologue(&mut self) -> Option<Position> {
        (!self.cache.set_outermost_only(true)).then(|| self.spv.position())
    }

    pub fn leave_prologue(&mut self, mark: Option<Position>) {
        let Some(start) = mark else { return };
        self.cache.set_outermost_only(false);
        if start == self.prologue.0 {
            self.prologue.0 = self.spv.position();
        } else {
            self.spv.move_code(start, self.prologue.0);
        }
    }

    pub fn prologue(&self) -> Prologue {
        self.prologue
    }

    /// Forgets all values, and makes [`Self::in_prologue`] add to this prologue.
    pub fn return_to(&mut self, prologue: Prologue, size: usize) {
        self.prologue = prologue;
        self.cache.reset(size);
        self.cache.open_scope();
    }
}
