//! Barriers, and the workaround for compute shaders that read group shared memory unset.

use spirv::{MemorySemantics, Op, Scope, StorageClass};

use crate::dxbc::sync_flags::{SHARED_MEMORY, THREADS, UAV_GLOBAL, UAV_GROUP};
use crate::dxbc::{OperandKind, Stage};
use crate::lower::Lowering;
use crate::options::Workaround;
use crate::spv::Type;

impl Lowering<'_> {
    /// Only `_t` waits; the other flags fence memory (22.17.7).
    #[inline(never)]
    pub(in crate::lower) fn sync(&mut self, flags: u32) {
        let has_groups = self.stage == Stage::Compute;
        let mut semantics = MemorySemantics::empty();
        if flags & SHARED_MEMORY != 0 && has_groups {
            semantics |= MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        }
        if flags & (UAV_GROUP | UAV_GLOBAL) != 0 {
            semantics |= MemorySemantics::ACQUIRE_RELEASE
                | MemorySemantics::UNIFORM_MEMORY
                | MemorySemantics::IMAGE_MEMORY;
        }
        let waits = flags & THREADS != 0 && has_groups;
        if !waits && semantics.is_empty() {
            return;
        }
        let scope =
            if flags & UAV_GLOBAL != 0 || !has_groups { Scope::Device } else { Scope::Workgroup };
        let [scope, semantics] = [scope as u32, semantics.bits()].map(|word| self.spv.uint(word));
        if !waits {
            return self.spv.statement(Op::MemoryBarrier, [scope, semantics]);
        }
        let group = self.spv.uint(Scope::Workgroup as u32);
        self.spv.statement(Op::ControlBarrier, [group, scope, semantics]);
    }

    pub(super) fn begin_compute_shader(&mut self) {
        let memories = &self.analysis.arrays.shared;
        if !self.options.uses(Workaround::ZeroSharedMemory)
            || !memories.iter().any(|memory| memory.is_used)
        {
            return;
        }
        for (number, memory) in memories.iter().enumerate().filter(|(_, memory)| memory.is_used) {
            self.zero_shared_memory(number, memory.words);
        }
        self.sync(SHARED_MEMORY | THREADS);
    }

    /// Each thread clears the word with its own number, and every group's worth after it.
    #[inline(never)]
    fn zero_shared_memory(&mut self, number: usize, words: u32) {
        let threads = self.reflection.info.thread_group_size.unwrap_or([1; 3]).iter().product();
        let first = self.read_system_value(OperandKind::ThreadIndexInGroup)[0].id();
        let [zero, words, threads] = [0, words, threads].map(|value| self.spv.uint(value));
        let (variable, before) = (self.shared_variable(number), self.block);
        let [head, body, after] = [(); 3].map(|()| self.spv.new_id());
        self.branch(head);
        self.start_block(head);
        let word = self.spv.phi(Type::UINT, &[first, before, first, body]);
        let next_operand = self.spv.recent_operand(1);
        let is_inside = self.spv.op(Op::ULessThan, Type::BOOL, [word, words]);
        self.spv.statement(Op::LoopMerge, [after, body, 0]);
        self.branch_on(is_inside.into(), body, after);
        self.start_block(body);
        self.spv.store(StorageClass::Workgroup, Type::UINT, &[variable, word], zero);
        let next = self.spv.op(Op::IAdd, Type::UINT, [word, threads]);
        self.spv.patch(next_operand, next);
        self.branch(head);
        self.start_block(after);
    }
}
