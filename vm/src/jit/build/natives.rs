//! The native methods and allocations that compiled code does without calling the runtime.

use classfile::Kind;

use super::{Builder, Here, Path, not, with_results};
use crate::{
    class::{Class, Method},
    heap::{LARGE, Storage},
    ir::{Binary, CallSite, Reg, Test},
    jit::{
        frames::{Callee, Helper},
        graph::{Fixed, NodeId, Op, Place, Reason},
    },
    memory::Addr,
    runtime::{Body, Native, Shortcut},
};

/// The most inner arrays that are allocated one by one in line.
const MAX_ROWS: i32 = 8;
/// The largest object, in bytes, that is cloned field by field.
const MAX_CLONE_SIZE: usize = 256;

fn pure_function(body: Body) -> Option<Addr> {
    match body {
        Body::Unary(function) => Some(Addr(function as usize)),
        Body::Binary(function) => Some(Addr(function as usize)),
        Body::Ternary(function) => Some(Addr(function as usize)),
        _ => None,
    }
}

impl Builder<'_> {
    /// The receiver is not null.
    pub(super) fn native(
        &mut self,
        here: Here<'_>,
        mut path: Path,
        site: &CallSite,
        target: &'static Method,
        native: &Native,
    ) -> Vec<Path> {
        let arguments = Self::arguments(&path, site);
        let helper = |this: &mut Self, path: &Path, helper| {
            this.graph.append(path.block, Op::Helper(helper), &arguments, Kind::Int, None)
        };
        let result = match native.shortcut {
            Some(Shortcut::Power) if self.graph.word_of(arguments[1]) == Some(2f64.to_bits()) => {
                self.value(&path, Op::Binary(Binary::Dmul), &[arguments[0]; 2], Kind::Double)
            }
            _ if let Some(function) = pure_function(native.body) => {
                self.value(&path, Op::Math(function), &arguments, Kind::Double)
            }
            Some(Shortcut::IdentityHash) => return self.identity_hash(path, site),
            Some(Shortcut::IsCore) => helper(self, &path, Helper::IsCore),
            Some(Shortcut::IsPrimitive) => helper(self, &path, Helper::IsPrimitive),
            Some(Shortcut::IsInstance)
                if let Op::Fixed(Fixed { mirrored: Some(class), .. }) = self.graph[arguments[0]].op =>
            {
                return self.instance_of(here, path, arguments[1], class, site.dst, true);
            }
            Some(Shortcut::IsInstance) => helper(self, &path, Helper::IsInstance),
            Some(Shortcut::IsAssignable) => {
                self.present(here, &mut path, site.arguments[1].1.reg());
                helper(self, &path, Helper::IsAssignable)
            }
            Some(Shortcut::Clone)
                if let Some(class) =
                    self.exact_class(&path, arguments[0]).filter(|class| class.component.is_some()) =>
            {
                return self.clone_array(here, path, site, class);
            }
            Some(Shortcut::Clone) if self.can_copy_fields(here.method.owner) => {
                return self.clone_object(here, path, site, target);
            }
            Some(Shortcut::Clone) => return self.allocate_by(Helper::Clone, here, path, site, target),
            Some(Shortcut::NewArray) => return self.allocate_by(Helper::NewArray, here, path, site, target),
            Some(Shortcut::LoadWord) if let Some(size) = self.check_word(here, &mut path, site) => {
                self.graph.append(path.block, Op::LoadWord(size), &arguments[..2], Kind::Long, None)
            }
            Some(Shortcut::StoreWord) if let Some(size) = self.check_word(here, &mut path, site) => {
                self.effect(&mut path, Op::StoreWord(size), &[arguments[0], arguments[1], arguments[3]], Kind::Int)
            }
            Some(Shortcut::CopyChars) => self.copy(here, &mut path, site, Storage::Char),
            Some(Shortcut::ArrayCopy) => match self.primitive_arrays(here, &mut path, site) {
                Some(storage) => self.copy(here, &mut path, site, storage),
                None => return self.copy_any(here, path, site, target),
            },
            _ => return vec![self.real_call(here, path, site, Callee::Direct(target))],
        };
        path.registers[usize::from(site.dst)] = result;
        vec![path]
    }

    /// Only the first hash of an object takes a call.
    fn identity_hash(&mut self, path: Path, site: &CallSite) -> Vec<Path> {
        let object = Self::arguments(&path, site)[0];
        let is_null = self.is_null(&path, object);
        let [null, present] = self.split(path, is_null, 0.01);
        let null = null.map(|path| (self.graph.int(0), path));
        let present = present.map(|path| (self.value(&path, Op::IdentityHash, &[object], Kind::Int), path));
        with_results(site.dst, null.into_iter().chain(present))
    }

    /// Gives the object in a register. Null is left to the interpreter, since the native method itself throws for it.
    fn present(&mut self, here: Here<'_>, path: &mut Path, reg: Reg) -> NodeId {
        let object = path.registers[usize::from(reg)];
        if self.exact_class(path, object).is_none() {
            let is_null = self.is_null(path, object);
            self.guard(here, path, not(is_null), Reason::Expected);
        }
        object
    }

    /// Gives the size of a word in an array of bytes, if that is constant. Its first and last byte are then checked.
    fn check_word(&mut self, here: Here<'_>, path: &mut Path, site: &CallSite) -> Option<u8> {
        let arguments = Self::arguments(path, site);
        let size = self.graph.int_of(arguments[2]).filter(|size| [1, 2, 4, 8].contains(size))?;
        let (array, rest) = (self.present(here, path, site.arguments[0].1.reg()), self.graph.int(size - 1));
        let length = self.value(path, Op::Length, &[array], Kind::Int);
        for index in [arguments[1], self.value(path, Op::Binary(Binary::Iadd), &[arguments[1], rest], Kind::Int)] {
            let is_within = self.value(path, Op::Below, &[index, length], Kind::Int);
            self.guard(here, path, (is_within, true), Reason::Expected);
        }
        Some(size as u8)
    }

    /// `arraycopy` by a helper, and by a real call if that finds that it throws.
    fn copy_any(&mut self, here: Here<'_>, mut path: Path, site: &CallSite, target: &'static Method) -> Vec<Path> {
        let arguments = Self::arguments(&path, site);
        let done = self.effect(&mut path, Op::Helper(Helper::ArrayCopy), &arguments, Kind::Int);
        let done = self.compare_int(&path, done, Test::NOT_EQUAL, 0);
        let [done, failed] = self.split(path, done, 0.9999);
        done.into_iter().chain(failed.map(|path| self.real_call(here, path, site, Callee::Direct(target)))).collect()
    }

    /// Makes an object by a helper, and by a real call if that gives none.
    fn allocate_by(
        &mut self,
        helper: Helper,
        here: Here<'_>,
        path: Path,
        site: &CallSite,
        target: &'static Method,
    ) -> Vec<Path> {
        let object =
            self.graph.append(path.block, Op::Helper(helper), &Self::arguments(&path, site), Kind::Reference, None);
        let is_null = self.is_null(&path, object);
        let [failed, made] = self.split(path, is_null, 0.001);
        let mut onward = with_results(site.dst, made.map(|path| (object, path)).into_iter());
        onward.extend(failed.map(|path| self.real_call(here, path, site, Callee::Direct(target))));
        onward
    }

    /// A copy that is not large is young, and so needs no write barrier.
    fn clone_array(&mut self, here: Here<'_>, path: Path, site: &CallSite, class: &'static Class) -> Vec<Path> {
        let (array, zero) = (Self::arguments(&path, site)[0], self.graph.int(0));
        let length = self.value(&path, Op::Length, &[array], Kind::Int);
        let is_small = self.compare_int(&path, length, Test::LESS, LARGE as i32 / 16);
        let [mut small, large] = self.split(path, is_small, 0.999);
        if let (Some(path), Some(storage)) = (&mut small, class.shape.elements) {
            let copy = self.fallible(here, path, Op::NewArray(class), &[length], Kind::Reference);
            self.effect(path, Op::Copy(storage), &[array, zero, copy, zero, length], Kind::Int);
            path.registers[usize::from(site.dst)] = copy;
        }
        small
            .into_iter()
            .chain(large.map(|path| self.real_call(here, path, site, Callee::Direct(site.method))))
            .collect()
    }

    fn can_copy_fields(&self, class: &'static Class) -> bool {
        class.is_instantiable()
            && class.shape.size <= MAX_CLONE_SIZE
            && class.extends(self.runtime.linker.known().cloneable)
    }

    /// `super.clone()` has no profile, and is most often called on an object of the calling class itself.
    fn clone_object(&mut self, here: Here<'_>, path: Path, site: &CallSite, target: &'static Method) -> Vec<Path> {
        let (original, class) = (Self::arguments(&path, site)[0], here.method.owner);
        let is_own = self.value(&path, Op::IsExactly(class), &[original], Kind::Int);
        let [mut own, other] = self.split(path, (is_own, true), 0.9);
        if let Some(path) = &mut own {
            let copy = self.fallible(here, path, Op::New(class), &[], Kind::Reference);
            for field in class.instance_fields() {
                let place = self.place(field.into(), field.storage);
                let value = self.value(path, Op::Load(place), &[original], field.storage.kind());
                self.effect(path, Op::Store(place), &[copy, value], Kind::Int);
            }
            path.registers[usize::from(site.dst)] = copy;
        }
        own.into_iter()
            .chain(other.into_iter().flat_map(|path| self.allocate_by(Helper::Clone, here, path, site, target)))
            .collect()
    }

    pub(super) fn new_arrays(
        &mut self,
        here: Here<'_>,
        path: &mut Path,
        class: &'static Class,
        lengths: &[NodeId],
    ) -> NodeId {
        let rows = self.graph.int_of(lengths[0]).filter(|rows| lengths.len() == 2 && (1..=MAX_ROWS).contains(rows));
        let (Some(rows), Some(inner)) = (rows, class.component) else {
            return self.call_node(here, path, Callee::NewArrays(class, lengths.len()), lengths, Some(Kind::Reference));
        };
        // Nothing can see these stores, so the interpreter may start over.
        let outer = self.fallible(here, path, Op::NewArray(class), &lengths[..1], Kind::Reference);
        for row in 0..rows {
            let operands = [
                outer,
                self.graph.int(row),
                self.fallible(here, path, Op::NewArray(inner), &lengths[1..], Kind::Reference),
            ];
            self.graph.append(path.block, Op::Store(Place::Element(Storage::Reference)), &operands, Kind::Int, None);
        }
        outer
    }

    /// The elements of `arraycopy`'s arrays, if one is known to be of a primitive type. The other is then checked.
    fn primitive_arrays(&mut self, here: Here<'_>, path: &mut Path, site: &CallSite) -> Option<Storage> {
        let registers = [0, 2].map(|index| site.arguments[index].1.reg());
        let mut arrays = registers.iter().map(|&reg| path.registers[usize::from(reg)]);
        let known = arrays.find_map(|array| self.exact_class(path, array).or_else(|| self.declared_array(array)));
        let class = known.filter(|class| class.component.is_some_and(Class::is_primitive))?;
        for reg in registers {
            let array = self.present(here, path, reg);
            let is_same = self.value(path, Op::IsExactly(class), &[array], Kind::Int);
            self.guard(here, path, (is_same, true), Reason::Expected);
        }
        class.shape.elements
    }

    fn copy(&mut self, here: Here<'_>, path: &mut Path, site: &CallSite, storage: Storage) -> NodeId {
        let arguments = Self::arguments(path, site);
        let count = arguments[4];
        for index in [0, 2] {
            let array = self.present(here, path, site.arguments[index].1.reg());
            let length = self.value(path, Op::Length, &[array], Kind::Int);
            let room = self.value(path, Op::Binary(Binary::Isub), &[length, count], Kind::Int);
            // As unsigned numbers, so that neither the count nor the start can be negative.
            for (most, value) in [(length, count), (room, arguments[index + 1])] {
                let is_past = if self.graph.word_of(value) == Some(0) {
                    value
                } else {
                    self.value(path, Op::Below, &[most, value], Kind::Int)
                };
                self.guard(here, path, (is_past, false), Reason::Expected);
            }
        }
        self.effect(path, Op::Copy(storage), &arguments, Kind::Int)
    }
}
