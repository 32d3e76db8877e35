//! The slots, and their phis: one for each group of lanes that differ between the edges of a merge.

use std::ops::Range;

use super::Function;
use super::lanes::{Lane, Lanes, Uniformity, Value, common_scalar};
use crate::components::{MergedSlot, component_count, set_bits};
use crate::spv::{LabelId, Patch, Position, Scalar, Type, ValueId};

#[derive(Default)]
pub struct Slots {
    lanes: Vec<[Lane; 4]>,
    /// What writes within open constructs replaced.
    undo_log: Vec<(usize, [Lane; 4])>,
    planned: Vec<Phi>,
    /// By planned phi, then by edge.
    sources: Vec<(ValueId, LabelId)>,
    /// Those of all open loops.
    loop_phis: Vec<LoopPhi>,
}

impl Slots {
    pub fn undo_mark(&self) -> usize {
        self.undo_log.len()
    }

    pub fn undo_to(&mut self, mark: usize) {
        for (slot, lanes) in self.undo_log.drain(mark..).rev() {
            self.lanes[slot] = lanes;
        }
    }
}

/// The branches to one block, with what the merging slots held at each.
#[derive(Default)]
pub struct Edges {
    /// A block, and where its branch starts. Casts for the phis are put in there.
    blocks: Vec<(LabelId, Position)>,
    /// By edge, then by merging slot.
    lanes: Vec<[Lane; 4]>,
}

impl Edges {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.lanes.clear();
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn add(&mut self, from: (LabelId, Position), merged: &[MergedSlot], slots: &Slots) {
        self.blocks.push(from);
        self.lanes.extend(merged.iter().map(|it| slots.lanes[usize::from(it.slot)]));
    }
}

#[derive(Clone, Copy)]
struct Phi {
    /// Within the merging slots.
    position: usize,
    slot: usize,
    mask: u8,
    ty: Type,
    bound: u32,
    low_zeros: u32,
    uniformity: Uniformity,
}

#[derive(Clone, Copy)]
struct LoopPhi {
    slot: usize,
    mask: u8,
    ty: Type,
    initial: Value,
    /// The operand that comes along the back edge.
    next: Patch<ValueId>,
}

impl Function {
    /// Makes room for so many slots. Each must be cleared or written before it is read.
    pub fn make_slots(&mut self, count: usize) {
        self.slots.lanes.resize(count, [Lane::ZERO; 4]);
        self.slots.undo_log.clear();
        self.slots.loop_phis.clear();
    }

    pub fn clear_slots(&mut self, slots: Range<usize>) {
        debug_assert!(!self.is_nested());
        self.slots.lanes[slots].fill([Lane::ZERO; 4]);
    }

    #[inline(always)]
    pub fn slots(&self) -> &[[Lane; 4]] {
        &self.slots.lanes
    }

    /// Writes the components of a mask. A single lane goes to all of them.
    #[inline(always)]
    pub fn write_slot(&mut self, slot: usize, mask: u8, lanes: &Lanes) {
        if self.is_nested() {
            self.slots.undo_log.push((slot, self.slots.lanes[slot]));
        }
        lanes.spread(&mut self.slots.lanes[slot], mask);
    }

    /// Starts block `label`, with the slots as they come along `edges`.
    pub(super) fn merge(&mut self, edges: &Edges, merged: &[MergedSlot], label: LabelId) {
        self.slots.planned.clear();
        if !edges.blocks.is_empty() {
            (0..merged.len()).for_each(|position| self.plan_phis(edges, merged, position));
        }
        let (phi_count, edge_count) = (self.slots.planned.len(), edges.blocks.len());
        self.slots.sources.resize(phi_count * edge_count, Default::default());
        for (edge, &(block, end)) in edges.blocks.iter().enumerate().filter(|_| phi_count > 0) {
            let start = self.spv.position();
            self.cache.open_scope();
            for index in 0..phi_count {
                let phi = self.slots.planned[index];
                let lanes =
                    Lanes::masked(&edges.lanes[edge * merged.len() + phi.position], phi.mask);
                self.slots.sources[index * edge_count + edge] =
                    (self.join(&lanes, phi.ty.scalar).id(), block);
            }
            self.cache.close_scope();
            self.spv.move_code(start, end);
        }
        self.start_block(label);
        for index in 0..phi_count {
            let phi = self.slots.planned[index];
            let sources = &self.slots.sources[index * edge_count..][..edge_count];
            let id = self.spv.phi(phi.ty, sources);
            let lanes = phi_lanes(id, phi.ty, phi.uniformity).bounded(phi.bound);
            self.write_slot(phi.slot, phi.mask, &lanes.map(|it| it.with_low_zeros(phi.low_zeros)));
        }
    }

    /// Sets the lanes of a slot on which all edges agree, and groups the others into phis.
    fn plan_phis(&mut self, edges: &Edges, merged: &[MergedSlot], position: usize) {
        let (slot, live) = (usize::from(merged[position].slot), merged[position].mask);
        let arriving = || edges.lanes[position..].iter().step_by(merged.len());
        let first = &edges.lanes[position];
        let mask_of = |lanes: u8, is_in: &dyn Fn(usize) -> bool| {
            set_bits(lanes).filter(|&lane| is_in(lane)).fold(0, |mask, lane| mask | 1 << lane)
        };
        let agreed = mask_of(live, &|lane| arriving().all(|lanes| lanes[lane].equals(first[lane])));
        if agreed != 0 {
            self.write_slot(slot, agreed, &Lanes::masked(first, agreed));
        }
        let mut differing = live & !agreed;
        while differing != 0 {
            let leader = differing.trailing_zeros() as usize;
            let mask = mask_of(differing, &|lane| {
                arriving().all(|lanes| lanes[lane].shares_value(lanes[leader]))
            });
            differing &= !mask;
            let all = || arriving().flat_map(|lanes| set_bits(mask).map(|lane| lanes[lane]));
            let ty = common_scalar(all()).times(component_count(mask));
            let uniformity = Uniformity::Constant;
            let mut phi = Phi { position, slot, mask, ty, bound: 0, low_zeros: 32, uniformity };
            for lane in all() {
                phi.bound = phi.bound.max(lane.bound());
                phi.low_zeros = phi.low_zeros.min(lane.low_zeros());
                phi.uniformity = phi.uniformity | lane.uniformity();
            }
            self.slots.planned.push(phi);
        }
    }

    /// Picks a loop's phis by how its body writes them, and makes their first values in the open
    /// block. Returns where they start among those of all open loops.
    pub(super) fn plan_loop_phis(&mut self, merged: &[MergedSlot]) -> usize {
        let first = self.slots.loop_phis.len();
        for it in merged {
            let (slot, mut remaining) = (usize::from(it.slot), it.mask);
            while remaining != 0 {
                let write = it.writes[remaining.trailing_zeros() as usize];
                let together = set_bits(remaining).filter(|&lane| it.writes[lane] == write);
                let mask = together.fold(0, |mask, lane| mask | 1 << lane);
                remaining &= !mask;
                let lanes = Lanes::masked(&self.slots.lanes[slot], mask);
                let starts_as_float = || common_scalar(lanes.iter().copied()) == Scalar::Float;
                let is_float = write.is_float.unwrap_or_else(starts_as_float);
                let ty = if is_float { Scalar::Float } else { Scalar::Uint }.times(lanes.width());
                let initial = self.join(&lanes, ty.scalar);
                self.slots.loop_phis.push(LoopPhi {
                    slot,
                    mask,
                    ty,
                    initial,
                    next: Patch::default(),
                });
            }
        }
        first
    }

    pub(super) fn write_loop_phis(&mut self, first: usize, blocks: [LabelId; 2]) {
        for index in first..self.slots.loop_phis.len() {
            let phi = self.slots.loop_phis[index];
            let (id, next) = self.spv.loop_phi(phi.ty, phi.initial.id(), blocks);
            self.slots.loop_phis[index].next = next;
            self.write_slot(phi.slot, phi.mask, &phi_lanes(id, phi.ty, phi.initial.uniformity()));
        }
    }

    /// Gives the innermost loop's phis the slots' values, if its continue block is reached.
    pub(super) fn patch_loop_phis(&mut self, first: usize, is_continued: bool) {
        for index in (first..self.slots.loop_phis.len()).filter(|_| is_continued) {
            let phi = self.slots.loop_phis[index];
            let lanes = Lanes::masked(&self.slots.lanes[phi.slot], phi.mask);
            let next = self.join(&lanes, phi.ty.scalar).id();
            self.spv.patch(phi.next, next);
        }
        self.slots.loop_phis.truncate(first);
    }
}

/// Which edge an invocation comes along may differ, so every phi may.
fn phi_lanes(id: ValueId, ty: Type, sources: Uniformity) -> Lanes {
    Value::new(id, ty, sources | Uniformity::Counted).lanes()
}
