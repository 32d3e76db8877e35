//! Pixel shaders: `discard`, and the critical section around rasterizer-ordered views.

use spirv::{BuiltIn, Capability, Op, StorageClass};

use crate::dxbc::Group;
use crate::interface::Feature;
use crate::lower::{Lowering, Step};
use crate::spv::Type;
use crate::ssa::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interlock {
    Ahead,
    Held,
    Released,
}

impl Lowering<'_> {
    /// Using the sample's number is what makes Vulkan run each sample, whatever else is read.
    pub(super) fn run_per_sample(&mut self) {
        self.io.built_in_value(self.f, BuiltIn::SampleId, Type::UINT);
    }

    /// A discarded pixel goes on while its quad may need it (22.5.1). Without demotion it is killed
    /// after that, and writes nothing until then.
    fn defers_discard(&self) -> bool {
        let analysis = self.plan.analysis;
        analysis.usage.has(Group::Discard)
            && analysis.discards.some_must_wait
            && !self.plan.uses(Feature::DemoteToHelperInvocation)
            && !self.stage.has_killed_discarded
    }

    /// Whether the pixel is discarded, if that is deferred.
    fn is_discarded(&mut self) -> Option<Value> {
        let flag = self
            .defers_discard()
            .then(|| self.f.zeroed_variable(Type::BOOL, &mut self.stage.is_discarded))?;
        Some(self.f.load_own(Type::BOOL, flag))
    }

    pub(in crate::lower) fn discard(&mut self, step: &Step) {
        let (test, ahead) = (self.test(step), self.plan.analysis.discards.ahead_of(step.index));
        // A demoted pixel runs on, and would stay in a loop that only its discard was to end.
        let demotes = self.plan.uses(Feature::DemoteToHelperInvocation)
            && (ahead.needs_pixel || !ahead.has_loop);
        self.f.when(test, |f| {
            if demotes {
                f.module().require(Capability::DemoteToHelperInvocation);
                f.statement(Op::DemoteToHelperInvocation, []);
            } else if ahead.needs_pixel {
                let flag = f.zeroed_variable(Type::BOOL, &mut self.stage.is_discarded);
                let yes = f.splat(Type::BOOL, 1);
                f.store(StorageClass::Private, flag, &[], yes);
            } else {
                f.terminate(Op::Kill);
            }
        });
    }

    /// With one way through the main program, a deferred discard need not wait for its end.
    pub(super) fn kills_in_place(&self) -> bool {
        self.defers_discard() && self.plan.analysis.runs_straight_through()
    }

    pub(super) fn place_kill(&mut self, step: &Step) {
        if step.index > self.plan.analysis.discards.last_need && !self.f.is_nested() {
            self.kill_discarded();
        }
    }

    pub(super) fn kill_discarded(&mut self) {
        if let Some(is_discarded) = self.is_discarded() {
            self.f.when(Some(is_discarded), |f| f.terminate(Op::Kill));
            self.stage.has_killed_discarded = true;
        }
    }

    /// Ends a pixel that fails the alpha test, unless it has yet to leave the interlock.
    pub(super) fn test_alpha(&mut self) {
        let Some(fails) = self.fails_alpha_test() else { return };
        if !self.locks_around_main() {
            return self.f.when(Some(fails), |f| f.terminate(Op::Kill));
        }
        let flag = self.f.zeroed_variable(Type::BOOL, &mut self.stage.has_failed_alpha_test);
        self.f.store(StorageClass::Private, flag, &[], fails);
    }

    /// Whether the invocation may write to UAVs, or `None` if Vulkan sees to that.
    pub(in crate::lower) fn may_write(&mut self) -> Option<Value> {
        self.is_discarded().map(|it| self.f.op(Op::LogicalNot, Type::BOOL, [it]))
    }

    /// An interlock must begin and end exactly once. With one way through the main program, it can
    /// do so right around the ordered accesses.
    pub(super) fn locks_in_place(&self) -> bool {
        let analysis = self.plan.analysis;
        analysis.usage.ordered_statements.is_some() && analysis.runs_straight_through()
    }

    fn locks_around_main(&self) -> bool {
        self.plan.analysis.usage.ordered_statements.is_some() && !self.locks_in_place()
    }

    pub(super) fn place_interlock(&mut self, step: &Step) {
        let analysis = self.plan.analysis;
        let Some((first, last)) = analysis.usage.ordered_statements.filter(|_| !self.f.is_nested())
        else {
            return;
        };
        let opened = analysis.constructs.get(step.facts.construct as usize);
        let opened = opened.filter(|it| it.start == step.index);
        if step.index > last {
            self.end_interlock();
        } else if self.stage.interlock == Interlock::Ahead
            && opened.map_or(step.index, |it| it.end) >= first
        {
            self.begin_interlock();
        }
    }

    fn begin_interlock(&mut self) {
        self.f.statement(Op::BeginInvocationInterlockEXT, []);
        self.stage.interlock = Interlock::Held;
    }

    pub(super) fn end_interlock(&mut self) {
        if self.stage.interlock == Interlock::Held {
            self.f.statement(Op::EndInvocationInterlockEXT, []);
            self.stage.interlock = Interlock::Released;
        }
    }

    /// Whether something must happen on every way out of the main program.
    pub(super) fn wraps_main(&self) -> bool {
        self.locks_around_main() || self.defers_discard() && !self.kills_in_place()
    }

    pub(super) fn run_wrapped_main(&mut self) {
        if self.locks_around_main() {
            self.begin_interlock();
        }
        self.call_section(0);
        self.end_interlock();
        self.kill_discarded();
        if let Some(flag) = self.stage.has_failed_alpha_test {
            let fails = self.f.load_own(Type::BOOL, flag);
            self.f.when(Some(fails), |f| f.terminate(Op::Kill));
        }
    }
}
