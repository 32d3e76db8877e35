//! Subroutines and class linkage. Each subroutine is a function; the registers that it touches
//! live in variables.

use spirv::{Op, StorageClass};

use super::integer_math::IntOp;
use super::lanes::{Lane, Lanes};
use super::{Lowering, Step};
use crate::dxbc::{Opcode, Operand};
use crate::limits;
use crate::spv::{Id, Position, Scalar, Type};

const WORDS: Type = Scalar::Uint.times(4);

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, step: &Step) {
        if step.statement.opcode == Opcode::FCall {
            self.call_method(step);
        } else {
            let test = self.test(step);
            let section = self.analysis.linkage.subroutine(&step.operands[step.operands.len() - 1]);
            self.when(test, |this| {
                section.into_iter().for_each(|section| this.call_section(section))
            });
        }
        self.state.calls_divergently |= self.flow.is_divergent() || self.reads_varying;
        self.stop_at_vertex_limit();
    }

    pub(super) fn call_section(&mut self, section: usize) {
        self.call_procedure(self.globals.functions[section]);
    }

    pub(super) fn call_procedure(&mut self, function: Id) {
        let [void, _] = self.spv.procedure_types();
        self.spv.op(Op::FunctionCall, void, [function]);
    }

    /// Switches over the tables that the interface may be bound to (22.7.19).
    fn call_method(&mut self, step: &Step) {
        let (interface, linkage) = (&step.operands[0], &self.analysis.linkage);
        let element =
            if interface.indices().len() > 1 { self.index(interface, 1) } else { Lane::ZERO };
        let slot = self.scalar_int(IntOp::Add, element, interface.values[0]);
        let table = self.instance_vector(slot, 1)[0];
        let tables = linkage.tables_of(interface).unwrap_or_default();
        let site = self.program.call_site(step.statement);
        if let Some(table) = table.as_literal() {
            let method = linkage.method(table, site).filter(|_| tables.contains(&table));
            return method.into_iter().for_each(|section| self.call_section(section));
        }
        let key = (linkage.declaration_of(interface).unwrap_or_default(), site);
        let dispatcher = match self.globals.dispatchers.get(&key) {
            Some(&dispatcher) => dispatcher,
            None => self.write_dispatcher(tables, site),
        };
        self.globals.dispatchers.insert(key, dispatcher);
        let [void, _] = self.spv.procedure_types();
        let operands = [dispatcher, self.gather_one(table, Scalar::Uint)];
        self.spv.op(Op::FunctionCall, void, operands);
    }

    /// A function that takes a table's number, and calls what that table has for a call site. All
    /// calls from that site share it, which keeps the module proportional to the shader.
    fn write_dispatcher(&mut self, tables: &[u32], site: u32) -> Id {
        let linkage = &self.analysis.linkage;
        let (start, caller) = (self.spv.position(), self.block);
        let function = self.spv.new_id();
        let [void, _] = self.spv.procedure_types();
        let [selector] = self.spv.begin_function(function, void, [Type::UINT]);
        let merge = self.spv.new_id();
        let mut cases = std::mem::take(&mut self.globals.method_cases);
        cases.clear();
        cases.extend(tables.iter().map(|&table| [table, self.spv.new_id()]));
        cases.sort_unstable();
        cases.dedup_by_key(|[table, _]| *table);
        self.spv.statement(Op::SelectionMerge, [merge, 0]);
        self.spv.switch(selector, merge, &cases);
        for &[table, label] in &cases {
            self.start_block(label);
            linkage.method(table, site).into_iter().for_each(|section| self.call_section(section));
            self.branch(merge);
        }
        self.start_block(merge);
        self.end_function();
        self.spv.move_code(start, Position::END);
        (self.block, self.globals.method_cases) = (caller, cases);
        function
    }

    /// `this[slot]`.
    pub(super) fn read_instance(&mut self, operand: &Operand) -> [Lane; 4] {
        let slot = self.index(operand, 0);
        self.instance_vector(slot, 0)
    }

    /// One of the two vectors of [`crate::ClassInstance::to_words`].
    fn instance_vector(&mut self, slot: Lane, which: u32) -> [Lane; 4] {
        let slot = self.scalar_int(IntOp::Min, slot, limits::INTERFACE_SLOTS - 1);
        let first = self.scalar_int(IntOp::Mul, slot, 2);
        let index = self.scalar_int(IntOp::Add, first, which);
        if let Some(binding) = self.descriptors.class_instances {
            return self.load_own_buffer(binding, index).padded();
        }
        let instances = self.options.class_instances.as_deref().unwrap_or_default();
        let instances = &instances[..instances.len().min(limits::INTERFACE_SLOTS as usize)];
        let vector = |index: u32| {
            let words = instances.get(index as usize / 2).copied().unwrap_or_default().to_words();
            words.as_chunks::<4>().0[index as usize % 2]
        };
        if let Some(index) = index.as_literal() {
            return vector(index).map(Lane::literal);
        }
        let count = 2 * instances.len() as u32;
        if self.globals.singles.class_instances == 0 {
            self.globals.singles.class_instances =
                self.constant_table(WORDS, (0..count).map(vector));
        }
        let path = [self.globals.singles.class_instances, self.clamped_index(index, count)];
        Lanes::of(self.load_once(StorageClass::Private, WORDS, &path), WORDS).padded()
    }
}
