//! Phis: one for each group of live lanes that differ between the edges of a merge.

use super::Lowering;
use super::lanes::{Lane, Lanes, common_scalar};
use crate::analysis::{MergedRegister, set_bits};
use crate::dxbc::component_count;
use crate::spv::{Id, Position, Scalar, Type};

/// The branches to one block, with what the merging registers held at each.
#[derive(Default)]
pub struct Edges {
    /// A block, and where its branch starts. Casts for the phis are put in there.
    blocks: Vec<(Id, Position)>,
    /// By edge, then by register.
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

    pub fn add(
        &mut self,
        block: Id,
        end: Position,
        registers: &[MergedRegister],
        lanes: &[[Lane; 4]],
    ) {
        self.blocks.push((block, end));
        self.lanes.extend(registers.iter().map(|register| lanes[usize::from(register.slot)]));
    }
}

#[derive(Clone, Copy)]
struct Phi {
    /// Within the merging registers.
    register: usize,
    slot: usize,
    mask: u8,
    ty: Type,
    bound: u32,
}

#[derive(Clone, Copy)]
struct LoopPhi {
    slot: usize,
    mask: u8,
    ty: Type,
    initial: Id,
    /// The operand that comes along the back edge.
    next: Position,
}

#[derive(Default)]
pub struct Phis {
    planned: Vec<Phi>,
    /// By planned phi, then by edge: a value and its block.
    sources: Vec<[Id; 2]>,
    /// Those of all open loops.
    in_loops: Vec<LoopPhi>,
}

impl Phis {
    pub fn reset(&mut self) {
        self.in_loops.clear();
    }
}

impl Lowering<'_> {
    /// Starts block `label`, with the registers as they come along `edges`.
    pub(super) fn merge(&mut self, edges: &Edges, registers: &[MergedRegister], label: Id) {
        self.flow.phis.planned.clear();
        self.reads_varying = false;
        if !edges.blocks.is_empty() {
            (0..registers.len()).for_each(|register| self.plan_phis(edges, registers, register));
        }
        let (phi_count, edge_count) = (self.flow.phis.planned.len(), edges.blocks.len());
        self.flow.phis.sources.resize(phi_count * edge_count, [0; 2]);
        for (edge, &(block, end)) in edges.blocks.iter().enumerate().filter(|_| phi_count > 0) {
            let start = self.spv.position();
            self.cache.open_scope();
            for index in 0..phi_count {
                let phi = self.flow.phis.planned[index];
                let lanes =
                    Lanes::masked(&edges.lanes[edge * registers.len() + phi.register], phi.mask);
                self.flow.phis.sources[index * edge_count + edge] =
                    [self.gather(&lanes, phi.ty.scalar), block];
            }
            self.cache.close_scope();
            self.spv.move_code(start, end);
        }
        self.start_block(label);
        self.reads_varying = true;
        for index in 0..phi_count {
            let phi = self.flow.phis.planned[index];
            let sources = &self.flow.phis.sources[index * edge_count..][..edge_count];
            let id = self.spv.phi(phi.ty, sources.as_flattened());
            self.write_slot(phi.slot, phi.mask, &Lanes::of(id, phi.ty).bounded(phi.bound));
        }
    }

    /// Sets the lanes of a register on which all edges agree, and groups the others into phis.
    fn plan_phis(&mut self, edges: &Edges, registers: &[MergedRegister], register: usize) {
        let (slot, live) = (usize::from(registers[register].slot), registers[register].mask);
        let arriving = || edges.lanes[register..].iter().step_by(registers.len());
        let first = &edges.lanes[register];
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
            let bound = all().map(Lane::bound).max().unwrap_or(0);
            self.flow.phis.planned.push(Phi { register, slot, mask, ty, bound });
        }
    }

    /// Picks a loop's phis by how its body writes them, and makes their first values in the open
    /// block. Returns where they start among those of all open loops.
    pub(super) fn plan_loop_phis(&mut self, registers: &[MergedRegister]) -> usize {
        let first = self.flow.phis.in_loops.len();
        for register in registers {
            let (slot, mut remaining) = (usize::from(register.slot), register.mask);
            while remaining != 0 {
                let write = register.writes[remaining.trailing_zeros() as usize];
                let together = set_bits(remaining).filter(|&lane| register.writes[lane] == write);
                let mask = together.fold(0, |mask, lane| mask | 1 << lane);
                remaining &= !mask;
                let lanes = Lanes::masked(&self.registers.lanes[slot], mask);
                let starts_as_float = || common_scalar(lanes.iter().copied()) == Scalar::Float;
                let is_float = write.is_float.unwrap_or_else(starts_as_float);
                let ty = if is_float { Scalar::Float } else { Scalar::Uint }.times(lanes.width());
                let initial = self.gather(&lanes, ty.scalar);
                self.flow.phis.in_loops.push(LoopPhi {
                    slot,
                    mask,
                    ty,
                    initial,
                    next: Position::default(),
                });
            }
        }
        first
    }

    pub(super) fn write_loop_phis(&mut self, first: usize, preheader: Id, continue_block: Id) {
        self.reads_varying = true;
        for index in first..self.flow.phis.in_loops.len() {
            let phi = self.flow.phis.in_loops[index];
            let id = self.spv.phi(phi.ty, &[phi.initial, preheader, phi.initial, continue_block]);
            self.flow.phis.in_loops[index].next = self.spv.recent_operand(1);
            self.write_slot(phi.slot, phi.mask, &Lanes::of(id, phi.ty));
        }
    }

    /// Gives the innermost loop's phis the registers' values, if its continue block is reached.
    pub(super) fn patch_loop_phis(&mut self, first: usize, is_continued: bool) {
        for index in (first..self.flow.phis.in_loops.len()).filter(|_| is_continued) {
            let phi = self.flow.phis.in_loops[index];
            let lanes = Lanes::masked(&self.registers.lanes[phi.slot], phi.mask);
            let next = self.gather(&lanes, phi.ty.scalar);
            self.spv.patch(phi.next, next);
        }
        self.flow.phis.in_loops.truncate(first);
    }
}
