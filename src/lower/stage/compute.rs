//! Barriers, and the workaround for compute shaders that read group shared memory unset.

use spirv::{MemorySemantics, Op, Scope, StorageClass};

use crate::dxbc::OperandKind;
use crate::dxbc::sync_flags::{SHARED_MEMORY, THREADS, UAV_GLOBAL, UAV_GROUP};
use crate::interface::Stage;
use crate::lower::Lowering;
use crate::options::Workaround;

impl Lowering<'_> {
    /// Only `_t` waits; the other flags fence memory (22.17.7).
    pub(in crate::lower) fn sync(&mut self, flags: u32) {
        let has_groups = self.plan.stage == Stage::Compute;
        let mut semantics = MemorySemantics::empty();
        if flags & SHARED_MEMORY != 0 && has_groups {
            semantics |= MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        }
        if flags & (UAV_GROUP | UAV_GLOBAL) != 0 {
            semantics |= MemorySemantics::ACQUIRE_RELEASE
                | MemorySemantics::UNIFORM_MEMORY
                | MemorySemantics::IMAGE_MEMORY;
        }
        let mut waits = flags & THREADS != 0 && has_groups;
        if self.plan.is_for_webgpu() {
            // Each of WGSL's barriers both waits and fences, so the whole group must reach it.
            let is_uniform = !self.f.is_divergent(None) && !self.stage.is_in_subroutine();
            waits |= has_groups && is_uniform && !semantics.is_empty();
            if !waits {
                return;
            }
            semantics |= MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        }
        if !waits && semantics.is_empty() {
            return;
        }
        let scope =
            if flags & UAV_GLOBAL != 0 || !has_groups { Scope::Device } else { Scope::Workgroup };
        let [scope, semantics] = [scope as u32, semantics.bits()].map(|word| self.f.uint(word));
        if !waits {
            return self.f.statement(Op::MemoryBarrier, [scope, semantics]);
        }
        let group = self.f.uint(Scope::Workgroup as u32);
        self.f.statement(Op::ControlBarrier, [group, scope, semantics]);
    }

    pub(super) fn begin_compute_shader(&mut self) {
        let memories = &self.plan.analysis.arrays.shared;
        if !self.plan.works_around(Workaround::ZeroSharedMemory)
            || !memories.iter().any(|it| it.is_used)
        {
            return;
        }
        let threads = self.plan.reflection.info.thread_group_size.into_iter().flatten().product();
        for (number, _) in memories.iter().enumerate().filter(|(_, memory)| memory.is_used) {
            // Each thread clears the element with its own number, and every group's worth after it.
            let first = self.io.system_value(self.f, OperandKind::ThreadIndexInGroup)[0].value();
            let (variable, element, length) = self.resources.shared_variable(self.f, number);
            let (zero, [length, threads]) =
                (self.f.splat(element, 0), [length, threads].map(|it| self.f.uint(it)));
            self.f.count([first, length, threads], |f, index| {
                f.store(StorageClass::Workgroup, variable, &[index], zero)
            });
        }
        self.sync(SHARED_MEMORY | THREADS);
    }
}
