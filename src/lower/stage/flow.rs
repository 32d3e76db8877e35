//! Branches, loops, subroutines and class linkage. Each subroutine is a function; the registers that
//! it touches live in variables.

use crate::analysis::Construct;
use crate::components::MergedSlot;
use crate::error::invariant;
use crate::lower::{Lowering, Step};
use crate::spv::{Scalar, Type};
use crate::ssa::Jump;

impl<'a> Lowering<'a> {
    /// The construct that a statement opens, and the slots that merge at its end and at its head.
    fn construct(&self, step: &Step) -> (&'a Construct, [&'a [MergedSlot]; 2]) {
        let analysis = self.plan.analysis;
        let construct = &analysis.constructs[step.facts.construct as usize];
        let slots = [&construct.exit_slots, &construct.carried_slots];
        (construct, slots.map(|it| &analysis.merged[it.clone()]))
    }

    pub(in crate::lower) fn open_if(&mut self, step: &Step) {
        let test = invariant!(self.test(step), else return);
        let (_, [exits, _]) = self.construct(step);
        self.f.open_if(test, exits);
    }

    pub(in crate::lower) fn open_loop(&mut self, step: &Step) {
        let (_, [exits, carried]) = self.construct(step);
        self.f.open_loop(exits, carried);
    }

    pub(in crate::lower) fn open_switch(&mut self, step: &Step) {
        let ([selector], (construct, [exits, _])) = (step.sources(), self.construct(step));
        let selector = self.uint(selector, 1);
        self.f.open_switch(selector, exits, construct.falls_through);
    }

    pub(in crate::lower) fn jump(&mut self, step: &Step, jump: Jump) {
        let test = self.test(step);
        self.f.jump(jump, test);
    }

    pub(in crate::lower) fn ret(&mut self, step: &Step) {
        let test = self.test(step);
        if self.f.is_divergent(test) {
            self.f.diverge();
        }
        self.when(test, Self::leave_function);
    }

    pub(super) fn call_section(&mut self, section: usize) {
        self.f.call_procedure(self.stage.known.functions[section], []);
    }

    pub(in crate::lower) fn call(&mut self, step: &Step) {
        let test = self.test(step);
        let section = invariant!(step.subroutine(&self.plan.analysis.linkage), else return);
        self.when(test, |this| this.call_section(section));
        self.stage.calls_divergently |= self.f.is_divergent(test);
        self.stop_at_vertex_limit();
    }

    /// Calls what the instance's table has for the call site (22.7.19).
    pub(in crate::lower) fn call_method(&mut self, step: &Step) {
        let linkage = &self.plan.analysis.linkage;
        let site = self.plan.program.call_site(step.statement);
        let (interface, slot) = self.interface_slots(step);
        let table = self.resources.instance_table(self.f, slot);
        let (place, tables) = invariant!(linkage.tables_of(interface));
        let super::Buffers { functions, dispatchers } = &mut *self.stage.known;
        let call = |f: &mut crate::ssa::Function, table| {
            f.call_procedure(functions[invariant!(linkage.method(table, site), else return)], []);
        };
        match table.as_literal() {
            Some(table) if tables.contains(&table) => call(self.f, table),
            Some(_) => {}
            None => {
                // All calls from one site share a function, which keeps the module proportional.
                let dispatcher = *dispatchers.entry((place, site)).or_insert_with(|| {
                    self.f.define(None, [Type::UINT], 0, |f, [table]| {
                        f.dispatch(table, tables, call);
                        None
                    })
                });
                let table = self.f.join_one(table, Scalar::Uint);
                self.f.call_procedure(dispatcher, [table]);
            }
        }
        self.stage.calls_divergently |= self.f.is_divergent(None) || table.is_divergent();
        self.stop_at_vertex_limit();
    }
}
