//! Hull shaders. Each invocation makes its control point; then the first one runs every instance
//! of the fork and join phases, in order.

use spirv::{BuiltIn, Op, Scope, StorageClass};

use crate::analysis::{Phase, Section, slot};
use crate::dxbc::OperandKind;
use crate::lower::Lowering;
use crate::lower::lanes::Lane;
use crate::lower::variables::File;
use crate::spv::{Id, Position, Type};

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn run_phases(&mut self) {
        let phases = |phase| {
            let is_it = move |(_, section): &(usize, &Section)| {
                section.phase == phase && !section.is_subroutine
            };
            self.analysis.sections.iter().enumerate().filter(is_it)
        };
        let (control_point_phase, patch_phases) =
            (phases(Phase::ControlPoint), phases(Phase::PatchConstant));
        control_point_phase.for_each(|(index, _)| self.call_section(index));
        if self.analysis.passes_control_points_through() {
            self.pass_control_point_through();
        }
        if patch_phases.clone().next().is_none() {
            return;
        }
        let is_first = (self.vertex_count(StorageClass::Output) > Some(1)).then(|| {
            let operands = [Scope::Workgroup as u32, Scope::Invocation as u32, 0]
                .map(|word| self.spv.uint(word));
            self.spv.statement(Op::ControlBarrier, operands);
            let point = self.control_point_id();
            self.compare(Op::IEqual, &point.into(), &Lane::ZERO.into()).first().id()
        });
        let ports = &self.analysis.ports;
        let reads_instance =
            ports.has(OperandKind::ForkInstanceId) || ports.has(OperandKind::JoinInstanceId);
        let clear_temps = self.temp_clearer();
        self.when(is_first, |this| {
            for (index, section) in patch_phases {
                for instance in 0..section.instances {
                    if reads_instance {
                        let operands = [this.phase_instance_variable(), this.spv.uint(instance)];
                        this.spv.statement(Op::Store, operands);
                    }
                    clear_temps.into_iter().for_each(|function| this.call_procedure(function));
                    this.call_section(index);
                }
            }
            this.store_outputs(None, |output| output.is_patch);
        });
    }

    /// A function that zeroes the temps that live in variables, if there are any. All instances
    /// run in one invocation, and each must find them as the first does.
    fn temp_clearer(&mut self) -> Option<Id> {
        let temps = self.globals.registers.iter().skip(slot::TEMPS);
        if temps.chain(&self.globals.indexable_temps).all(|&variable| variable == 0) {
            return None;
        }
        let (start, function) = (self.spv.position(), self.spv.new_id());
        self.spv.begin_procedure(function);
        self.clear_temp_variables();
        self.spv.statement(Op::Return, []);
        self.spv.statement(Op::FunctionEnd, []);
        self.spv.move_code(start, Position::END);
        Some(function)
    }

    pub(in crate::lower) fn control_point_id(&mut self) -> Lane {
        let last = self.vertex_count(StorageClass::Output).unwrap_or(1) - 1;
        self.built_in_value(BuiltIn::InvocationId, Type::UINT).bounded(last).first()
    }

    pub(in crate::lower) fn phase_instance_variable(&mut self) -> Id {
        self.zeroed_variable(Type::UINT, |singles| &mut singles.phase_instance)
    }

    pub(super) fn store_control_point(&mut self) {
        let point = self.control_point_id().id();
        self.store_outputs(Some(point), |output| !output.is_patch);
    }

    fn pass_control_point_through(&mut self) {
        let point = self.control_point_id();
        let last_input = self.vertex_count(StorageClass::Input).unwrap_or(1) - 1;
        let source = Some(self.clamped_index(point, last_input));
        for (index, output) in self.outputs.iter().enumerate().filter(|(_, it)| !it.is_patch) {
            let register = self.assemble_register(
                File::Inputs,
                output.register.into(),
                output.mask(),
                |this, input| this.load_varying(StorageClass::Input, input, source),
            );
            self.store_output(index, Some(point.id()), register);
        }
    }
}
