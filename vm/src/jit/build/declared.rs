//! What the declarations of fields and methods say about an array.

use classfile::descriptor;

use super::Builder;
use crate::{
    class::Class,
    heap::Storage,
    jit::{
        frames::Callee,
        graph::{NodeId, Op, Place},
    },
};

impl Builder<'_> {
    /// The class that a value has unless it is null, if it is declared as an array of a primitive type.
    ///
    /// The library passes strings for arrays of `char`, so those still need a test.
    pub(super) fn declared_array(&self, value: NodeId) -> Option<&'static Class> {
        let descriptor = self.descriptor_of(value).filter(|descriptor| descriptor.len() == "[B".len())?;
        self.runtime.linker.loaded(descriptor)
    }

    fn descriptor_of(&self, value: NodeId) -> Option<&'static str> {
        let method = self.graph.method;
        match self.graph[value].op {
            Op::Load(Place::Field(id, _)) => {
                let field =
                    id.owner.fields.iter().find(|field| !field.is_static() && field.offset == id.offset as usize);
                Some(&field?.descriptor)
            }
            Op::Load(Place::Element(Storage::Reference)) => {
                self.descriptor_of(self.graph[value].operands[0])?.strip_prefix('[')
            }
            Op::Param(index) => {
                let position = usize::from(index).checked_sub((!method.is_static()).into())?;
                descriptor::parameters(&method.descriptor).nth(position)
            }
            Op::Call(Callee::Direct(target)) => Some(descriptor::result(&target.descriptor)),
            Op::Call(Callee::Virtual(site, _)) => Some(descriptor::result(&site.method.descriptor)),
            _ => None,
        }
    }
}
