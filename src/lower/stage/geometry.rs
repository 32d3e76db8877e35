//! Geometry shaders. The output registers are copied to a stream's variables at each emit.

use spirv::{Op, StorageClass};

use crate::interface::{BuiltIn, Feature};
use crate::lower::{Lowering, Step};
use crate::spv::{Type, VariableId};
use crate::ssa::Value;

impl Lowering<'_> {
    pub(in crate::lower) fn emit(&mut self, step: &Step, then_cuts: bool) {
        let (stream, emits) = (step.number().unwrap_or(0), self.vertex_limit() > 0);
        if emits {
            // Vulkan wants a point size with every vertex, whichever stream it goes to.
            self.store_outputs(None, |it| {
                u32::from(it.stream) == stream || it.built_in == Some(BuiltIn::PointSize)
            });
            self.on_stream(step, Op::EmitVertex, Op::EmitStreamVertex);
        }
        if then_cuts {
            self.cut(step);
        }
        if let Some(counter) = self.vertex_counter() {
            let operands = [self.f.load_own(Type::UINT, counter), self.f.uint(1)];
            let count = self.f.op(Op::IAdd, Type::UINT, operands);
            self.f.store(StorageClass::Private, counter, &[], count);
            self.stop_at(count);
        }
    }

    pub(in crate::lower) fn cut(&mut self, step: &Step) {
        self.on_stream(step, Op::EndPrimitive, Op::EndStreamPrimitive);
    }

    fn on_stream(&mut self, step: &Step, without_streams: Op, with_streams: Op) {
        if !self.plan.uses(Feature::GeometryStreams) {
            return self.f.statement(without_streams, []);
        }
        let stream = self.f.uint(step.number().unwrap_or(0));
        self.f.statement(with_streams, [stream]);
    }

    /// 0 in other stages.
    fn vertex_limit(&self) -> u32 {
        self.plan.reflection.info.max_output_vertices.unwrap_or(0)
    }

    /// Reaching the declared count ends the invocation (22.3.5), where Vulkan only states a limit.
    /// There is no counter where that can't be observed.
    fn vertex_counter(&mut self) -> Option<VariableId> {
        let limit = self.vertex_limit();
        let needed = self.plan.analysis.usage.vertices_to_run_through();
        (limit > 0 && needed.is_none_or(|needed| needed > limit))
            .then(|| self.f.zeroed_variable(Type::UINT, &mut self.stage.emitted_vertices))
    }

    /// Passes the end of the invocation on from a subroutine to its caller.
    pub(super) fn stop_at_vertex_limit(&mut self) {
        if let Some(counter) = self.vertex_counter() {
            let count = self.f.load_own(Type::UINT, counter);
            self.stop_at(count);
        }
    }

    fn stop_at(&mut self, count: Value) {
        let limit = self.f.uint(self.vertex_limit());
        let is_done = self.f.op(Op::UGreaterThanEqual, Type::BOOL, [count, limit]);
        self.when(Some(is_done), Self::leave_function);
    }
}
