//! Geometry shaders. The output registers are copied to a stream's variables at each emit.

use spirv::Op;

use crate::dxbc::{Opcode, Stage};
use crate::lower::{Lowering, Step};
use crate::options::Feature;
use crate::reflect::BuiltIn;
use crate::spv::{Id, Type};

impl Lowering<'_> {
    #[inline(never)]
    pub(in crate::lower) fn emit(&mut self, step: &Step) {
        use Opcode::*;
        let opcode = step.statement.opcode;
        let stream = step.operands.first().map_or(0, |stream| stream.values[0]);
        let emits = !matches!(opcode, Cut | CutStream) && self.vertex_limit() > 0;
        if emits {
            // Vulkan wants a point size with every vertex, whichever stream it goes to.
            self.store_outputs(None, |output| {
                u32::from(output.stream) == stream || output.built_in == Some(BuiltIn::PointSize)
            });
            self.on_stream(stream, Op::EmitVertex, Op::EmitStreamVertex);
        }
        if !matches!(opcode, Emit | EmitStream) {
            self.on_stream(stream, Op::EndPrimitive, Op::EndStreamPrimitive);
        }
        if emits && let Some(counter) = self.vertex_counter() {
            let operands = [self.spv.op(Op::Load, Type::UINT, [counter]), self.spv.uint(1)];
            let count = self.spv.op(Op::IAdd, Type::UINT, operands);
            self.spv.statement(Op::Store, [counter, count]);
            self.stop_at(count);
        }
    }

    fn on_stream(&mut self, stream: u32, plain: Op, streamed: Op) {
        if !self.reflection.features.contains(Feature::GeometryStreams) {
            return self.spv.statement(plain, []);
        }
        let stream = self.spv.uint(stream);
        self.spv.statement(streamed, [stream]);
    }

    fn vertex_limit(&self) -> u32 {
        self.reflection.info.max_output_vertices.unwrap_or(0)
    }

    /// Reaching the declared count ends the invocation (22.3.5), where Vulkan only states a limit.
    /// There is no counter where that can't be observed.
    fn vertex_counter(&mut self) -> Option<Id> {
        let usage = &self.analysis.usage;
        if self.stage != Stage::Geometry
            || self.vertex_limit() == 0
            || usage.vertices_to_run_through().is_some_and(|needed| needed <= self.vertex_limit())
        {
            return None;
        }
        Some(self.zeroed_variable(Type::UINT, |singles| &mut singles.emitted_vertices))
    }

    /// Passes the end of the invocation on from a subroutine to its caller.
    pub(in crate::lower) fn stop_at_vertex_limit(&mut self) {
        if let Some(counter) = self.vertex_counter() {
            let count = self.spv.op(Op::Load, Type::UINT, [counter]);
            self.stop_at(count);
        }
    }

    fn stop_at(&mut self, count: Id) {
        let limit = self.spv.uint(self.vertex_limit());
        let is_done = self.spv.op(Op::UGreaterThanEqual, Type::BOOL, [count, limit]);
        self.when(Some(is_done), Self::leave_function);
    }
}
