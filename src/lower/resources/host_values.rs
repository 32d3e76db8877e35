//! Numbers that the host gives outside any register, in whichever way it chose.

use super::Resources;
use crate::error::invariant;
use crate::interface::BindingSource;
use crate::options::HostValue;
use crate::spv::Type;
use crate::ssa::{Function, Lane, Uniformity, Value};

impl Resources<'_> {
    /// `preset` is the value of a specialization constant that the host leaves alone.
    pub fn host_value(&mut self, f: &mut Function, value: HostValue, preset: u32) -> Lane {
        match value {
            HostValue::Constant(bits) => bits.into(),
            HostValue::PushConstant(offset) => self.push_constant(f, offset),
            HostValue::Buffer { set, binding, offset } => {
                let index = invariant!(
                    self.plan.reflection.own_buffer(BindingSource::HostValues, (set, binding))
                );
                self.load_own_buffer(f, index, (offset / 16).into())[offset as usize / 4 % 4]
            }
            HostValue::Specialization(id) => {
                let known = &mut self.known.specialized;
                let at = known.iter().position(|it| it.0 == id).unwrap_or_else(|| {
                    let constant = f.module().specialization_constant(id, preset);
                    known.push((id, Value::new(constant, Type::UINT, Uniformity::Uniform)));
                    known.len() - 1
                });
                known[at].1.lane()
            }
        }
    }
}
