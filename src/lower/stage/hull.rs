//! Hull shaders. Each invocation makes its control point; then the first one runs every instance
//! of the fork and join phases, in order.

use spirv::{Op, Scope, StorageClass};

use crate::analysis::Phase;
use crate::dxbc::OperandKind;
use crate::error::invariant;
use crate::lower::Lowering;
use crate::lower::io::File;
use crate::ssa::Lane;

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn run_phases(&mut self) {
        let analysis = self.plan.analysis;
        let phases = |phase| {
            let sections = analysis.sections.iter().enumerate();
            sections.filter(move |(_, it)| it.phase == phase && !it.is_subroutine)
        };
        phases(Phase::ControlPoint).for_each(|(index, _)| self.call_section(index));
        if analysis.passes_control_points_through() {
            self.pass_control_point_through();
        }
        if phases(Phase::PatchConstant).next().is_none() {
            return;
        }
        let is_first = (self.io.vertex_count(StorageClass::Output) > Some(1)).then(|| {
            let operands = [Scope::Workgroup as u32, Scope::Invocation as u32, 0]
                .map(|word| self.f.uint(word));
            self.f.statement(Op::ControlBarrier, operands);
            let point = self.io.control_point_id(self.f);
            self.f.compare(Op::IEqual, &point.into(), &Lane::ZERO.into()).first().value()
        });
        let reads_instance = analysis.io.has(OperandKind::ForkInstanceId)
            || analysis.io.has(OperandKind::JoinInstanceId);
        // All instances run in one invocation, and each must find the temps as the first does.
        let clear_temps = self.registers.has_temp_variables().then(|| {
            self.f.define(None, [], 0, |f, []| {
                self.registers.clear_temp_variables(f);
                None
            })
        });
        self.when(is_first, |this| {
            for (index, section) in phases(Phase::PatchConstant) {
                for instance in 0..section.instances {
                    if reads_instance {
                        let variable = this.io.phase_instance(this.f);
                        let instance = this.f.uint(instance);
                        this.f.store(StorageClass::Private, variable, &[], instance);
                    }
                    if let Some(function) = clear_temps {
                        this.f.call_procedure(function, []);
                    }
                    this.call_section(index);
                }
            }
            this.store_outputs(None, |output| output.is_patch);
        });
    }

    pub(super) fn store_control_point(&mut self) {
        let point = self.io.control_point_id(self.f).value();
        self.store_outputs(Some(point), |output| !output.is_patch);
    }

    fn pass_control_point_through(&mut self) {
        let (io, f) = (&mut self.io, &mut *self.f);
        let point = io.control_point_id(f);
        let source =
            f.clamped_index(point, invariant!(io.vertex_count(StorageClass::Input), else 1) - 1);
        for (index, output) in io.outputs().filter(|(_, output)| !output.is_patch) {
            let (number, mask) = (output.register.into(), output.mask());
            let register = io.read_register(f, File::Inputs, number, mask, Some(source));
            io.store_output(f, index, Some(point.value()), register);
        }
    }
}
