//! Constant buffers, textures, buffers, UAVs and group shared memory. Only this folder knows where
//! each lives, which is the [`Placement`] that the reflection chose.

mod address;
mod atomic;
mod buffer;
mod constants;
mod descriptors;
mod host_values;
mod image;
mod indirect;
mod push_constants;
mod query;
mod sample;
mod webgpu;

use crate::lists::refill;
use crate::reflect::{Placement, Plan};
use crate::spv::{FunctionId, TypeId, VariableId};
use crate::ssa::Value;
pub use sample::Level;

/// Each variable and function is declared at its first use.
#[derive(Default)]
pub struct Buffers {
    /// By binding, with the type of one descriptor.
    descriptors: Vec<Option<(VariableId, TypeId)>>,
    shared_memory: Vec<Option<VariableId>>,
    /// By range: the function that picks a vector of a buffer in the push constants.
    vector_pickers: Vec<Option<FunctionId>>,
    /// The specialization constants, each with its id.
    specialized: Vec<(u32, Value)>,
    /// Room to build a table in.
    table_entries: Vec<crate::spv::ValueId>,
}

pub struct Resources<'a> {
    plan: &'a Plan<'a>,
    known: &'a mut Buffers,
    lone_buffers: [constants::LoneBuffer; 16],
    /// The id of the last load of constants that was given a debug name.
    last_named: u32,
    push_constants: Option<push_constants::Block>,
    immediate_constants: Option<VariableId>,
    class_instances: Option<VariableId>,
    sample_positions: Option<VariableId>,
}

impl<'a> Resources<'a> {
    pub fn new(plan: &'a Plan<'a>, known: &'a mut Buffers) -> Self {
        refill(&mut known.descriptors, plan.reflection.bindings.len());
        refill(&mut known.shared_memory, plan.analysis.arrays.shared.len());
        known.vector_pickers.clear();
        known.specialized.clear();
        Self {
            plan,
            known,
            lone_buffers: Default::default(),
            last_named: 0,
            push_constants: None,
            immediate_constants: None,
            class_instances: None,
            sample_positions: None,
        }
    }

    fn placement(&self, range: usize) -> Placement {
        self.plan.descriptors.ranges[range].placement
    }
}
