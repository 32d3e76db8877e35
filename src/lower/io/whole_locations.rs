//! For devices without the `Component` decoration: each location is one variable of four components,
//! and its varyings are parts of that.

use spirv::StorageClass;

use super::Io;
use crate::interface::{Feature, Varying};
use crate::spv::{Scalar, Type, VariableId};
use crate::ssa::{Function, Lanes, Value};

impl Io<'_> {
    #[inline]
    pub(super) fn takes_whole_location(&self, varying: &Varying, class: StorageClass) -> bool {
        // Stream output captures only whole variables.
        let is_captured =
            || class == StorageClass::Output && self.plan.uses(Feature::TransformFeedback);
        self.has_whole_locations && varying.built_in.is_none() && !is_captured()
    }

    /// The variable of an earlier varying in the same location.
    #[cold]
    pub(super) fn known_location(
        &self,
        varying: &Varying,
        class: StorageClass,
    ) -> Option<VariableId> {
        let is_beside = |&(index, _): &(usize, &VariableId)| {
            self.class_of(index) == class && self.varyings[index].shares_location_with(varying)
        };
        let known = self.known.variables.iter().enumerate().find(is_beside);
        known.map(|it| *it.1).filter(|_| self.takes_whole_location(varying, class))
    }

    /// A varying's part of what `read` gets from its variable, given that one's type.
    #[inline]
    pub(super) fn read_located(
        &self,
        varying: &Varying,
        read: impl FnOnce(Type) -> Value,
    ) -> Lanes {
        if !self.has_whole_locations || varying.built_in.is_some() {
            return read(super::value_type(varying)).lanes();
        }
        let whole = read(location_type(varying)).lanes().padded();
        Lanes::masked(&whole, ((1 << varying.components) - 1) << varying.component)
    }
}

pub(super) fn location_type(varying: &Varying) -> Type {
    Scalar::from(varying.component_type).times(4)
}

#[cold]
pub(super) fn store_part(
    f: &mut Function,
    (output, variable): (&Varying, VariableId),
    vertex: Option<Value>,
    lanes: &Lanes,
) {
    for (component, &lane) in (u32::from(output.component)..).zip(lanes.iter()) {
        let (component, value) =
            (f.uint(component), f.join_one(lane, output.component_type.into()));
        let indices = [vertex.unwrap_or(component), component];
        f.store(StorageClass::Output, variable, &indices[usize::from(vertex.is_none())..], value);
    }
}
