mod rename;

use std::sync::Arc;

use ristretto_classfile::{Constant as Raw, ConstantPool, ReferenceKind};
use rustc_hash::FxHashMap;

use crate::{
    Constant, Dynamic, Error, Handle, Member, MemberRef, Result, Text,
    bytes::{Put, Reader, collect_exactly, read_table},
    descriptor,
    error::malformed,
};

const CLASS: u8 = 7;
const STRING: u8 = 8;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const INTERFACE_METHOD: u8 = 11;
const NAME_AND_TYPE: u8 = 12;
const METHOD_TYPE: u8 = 16;
const DYNAMIC: u8 = 17;
const INVOKE_DYNAMIC: u8 = 18;

/// Dynamic constants may name each other, even in a cycle. This bounds the work for one of them.
const MAX_NESTED_CONSTANTS: usize = 4096;
const MAX_CONSTANT_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Entry {
    /// Index 0, the second half of a wide number, or a module or package, which no code uses.
    Unusable,
    Utf8(Text),
    Number(Constant),
    /// A tag and an index.
    One(u8, u16),
    /// A tag and two indexes.
    Two(u8, u16, u16),
    Handle(u8, u16),
}

/// A class's constant pool and bootstrap methods. It only grows, so raw attributes stay valid.
#[derive(Clone, Debug)]
pub struct Pool {
    entries: Vec<Entry>,
    encoded: Vec<u8>,
    /// Each is a method handle's index and then its arguments' indexes.
    bootstraps: Vec<Vec<u16>>,
    /// Built on the first addition: most classes are only read.
    index: FxHashMap<Entry, u16>,
    overflow: Option<Error>,
}

impl Default for Pool {
    fn default() -> Self {
        Self {
            entries: vec![Entry::Unusable],
            encoded: Vec::new(),
            bootstraps: Vec::new(),
            index: FxHashMap::default(),
            overflow: None,
        }
    }
}

impl Pool {
    pub(crate) fn parse(reader: &mut Reader<'_>) -> Result<Self> {
        let start = reader.position() + 2;
        let raw = ConstantPool::from_bytes(reader)?;
        let count = u16::try_from(raw.len() + 1).map_err(|_| malformed("the last constant overruns the pool"))?;
        let entries = (0..count).map(|index| raw.get(index).map_or(Ok(Entry::Unusable), convert));
        Ok(Self {
            entries: collect_exactly(entries)?,
            encoded: reader.data()[start..reader.position()].to_vec(),
            ..Self::default()
        })
    }

    pub(crate) fn parse_bootstraps(&mut self, attribute: &[u8]) -> Result<()> {
        self.bootstraps = read_table(&mut Reader::new(attribute), |reader| {
            let handle = reader.read_u16()?;
            Ok([vec![handle], read_table(reader, |reader| Ok(reader.read_u16()?))?].concat())
        })?;
        Ok(())
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) -> Result<()> {
        self.overflow.clone().map_or(Ok(()), Err)?;
        out.count(self.entries.len(), "constants")?;
        out.extend(&self.encoded);
        Ok(())
    }

    /// The contents of the `BootstrapMethods` attribute, if the class needs one.
    pub(crate) fn encode_bootstraps(&self) -> Result<Option<Vec<u8>>> {
        let mut out = Vec::new();
        out.count(self.bootstraps.len(), "bootstrap methods")?;
        for bootstrap in &self.bootstraps {
            out.u16(bootstrap[0]);
            out.count(bootstrap.len() - 1, "bootstrap arguments")?;
            bootstrap[1..].iter().for_each(|&argument| out.u16(argument));
        }
        Ok((!self.bootstraps.is_empty()).then_some(out))
    }

    fn entry(&self, index: u16) -> &Entry {
        self.entries.get(usize::from(index)).unwrap_or(&Entry::Unusable)
    }

    /// The `Utf8` constant at `index`.
    pub fn text(&self, index: u16) -> Result<Text> {
        match self.entry(index) {
            Entry::Utf8(text) => Ok(text.clone()),
            _ => Err(not_a("text", index)),
        }
    }

    pub(crate) fn checked_text(&self, index: u16, valid: fn(&str) -> bool, what: &str) -> Result<Text> {
        let text = self.text(index)?;
        if valid(&text) { Ok(text) } else { Err(malformed(format!("{text:?} is not a {what}"))) }
    }

    /// The class or array name at `index`.
    pub fn class(&self, index: u16) -> Result<Text> {
        let valid = |name: &str| {
            if name.starts_with('[') { descriptor::is_field(name) } else { descriptor::is_class_name(name) }
        };
        match *self.entry(index) {
            Entry::One(CLASS, name) => self.checked_text(name, valid, "class name"),
            _ => Err(not_a("class", index)),
        }
    }

    /// Every class that the pool names, which includes each one that an instruction names.
    pub fn classes(&self) -> impl Iterator<Item = Text> {
        (0..self.entries.len() as u16)
            .filter(|&index| matches!(self.entry(index), Entry::One(CLASS, _)))
            .filter_map(|index| self.class(index).ok())
    }

    /// Every method that the pool names.
    pub fn methods(&self) -> impl Iterator<Item = MemberRef> {
        (0..self.entries.len() as u16)
            .filter(|&index| matches!(self.entry(index), Entry::Two(METHOD | INTERFACE_METHOD, ..)))
            .filter_map(|index| self.method(index).ok())
    }

    /// Every field that the pool names.
    pub fn fields(&self) -> impl Iterator<Item = MemberRef> {
        (0..self.entries.len() as u16)
            .filter(|&index| matches!(self.entry(index), Entry::Two(FIELD, ..)))
            .filter_map(|index| self.field(index).ok())
    }

    /// Every string constant.
    pub fn strings(&self) -> impl Iterator<Item = Text> {
        let text = |entry: &Entry| if let Entry::One(STRING, text) = *entry { self.text(text).ok() } else { None };
        self.entries.iter().filter_map(text)
    }

    /// The same class file, with every name, descriptor and string in its pool changed.
    pub fn map_texts(class_file: &[u8], change: impl Fn(&str) -> String) -> Result<Vec<u8>> {
        let reader = &mut Reader::new(class_file);
        crate::class::read_version(reader)?;
        let mut out = class_file[..reader.position()].to_vec();
        let pool = Self::parse(reader)?;
        out.count(pool.entries.len(), "constants")?;
        for entry in &pool.entries {
            match entry {
                Entry::Unusable => {}
                Entry::Utf8(text) => write_entry(&Entry::Utf8(change(text).into()), &mut out)?,
                other => write_entry(other, &mut out)?,
            }
        }
        out.extend(&class_file[reader.position()..]);
        Ok(out)
    }

    /// The name and the descriptor of a method or field at `index`.
    pub fn name_and_type(&self, index: u16, of_method: bool) -> Result<(Text, Text)> {
        let Entry::Two(NAME_AND_TYPE, name, descriptor) = *self.entry(index) else {
            return Err(not_a("name and type", index));
        };
        let valid = if of_method { descriptor::is_method } else { descriptor::is_field };
        Ok((self.text(name)?, self.checked_text(descriptor, valid, "descriptor")?))
    }

    fn member(&self, index: u16, is_method: bool) -> Result<MemberRef> {
        match *self.entry(index) {
            Entry::Two(tag @ (FIELD | METHOD | INTERFACE_METHOD), owner, rest) if is_method == (tag != FIELD) => {
                let (name, descriptor) = self.name_and_type(rest, is_method)?;
                let in_interface = tag == INTERFACE_METHOD;
                Ok(Arc::new(Member { owner: self.class(owner)?, name, descriptor, in_interface }))
            }
            _ => Err(not_a(if is_method { "method" } else { "field" }, index)),
        }
    }

    pub(crate) fn field(&self, index: u16) -> Result<MemberRef> {
        self.member(index, false)
    }

    pub(crate) fn method(&self, index: u16) -> Result<MemberRef> {
        self.member(index, true)
    }

    /// The loadable constant at `index`.
    pub fn constant(&self, index: u16) -> Result<Constant> {
        self.nested_constant(index, 0, &mut 0)
    }

    pub(crate) fn call_site(&self, index: u16) -> Result<Arc<Dynamic>> {
        match *self.entry(index) {
            Entry::Two(INVOKE_DYNAMIC, bootstrap, rest) => {
                self.dynamic(bootstrap, self.name_and_type(rest, true)?, 0, &mut 0)
            }
            _ => Err(not_a("call site", index)),
        }
    }

    fn nested_constant(&self, index: u16, depth: usize, nested: &mut usize) -> Result<Constant> {
        *nested += usize::from(depth > 1);
        if depth > MAX_CONSTANT_DEPTH || *nested > MAX_NESTED_CONSTANTS {
            return Err(crate::Error::Limit(format!(
                "{MAX_CONSTANT_DEPTH} levels of dynamic constants, with {MAX_NESTED_CONSTANTS} in one"
            )));
        }
        Ok(match *self.entry(index) {
            Entry::Number(ref number) => number.clone(),
            Entry::One(CLASS, _) => Constant::Class(self.class(index)?),
            Entry::One(STRING, text) => Constant::String(self.text(text)?),
            Entry::One(METHOD_TYPE, text) => {
                Constant::MethodType(self.checked_text(text, descriptor::is_method, "descriptor")?)
            }
            Entry::Handle(..) => Constant::Handle(self.handle(index)?),
            Entry::Two(DYNAMIC, bootstrap, rest) => {
                Constant::Dynamic(self.dynamic(bootstrap, self.name_and_type(rest, false)?, depth, nested)?)
            }
            _ => return Err(not_a("loadable constant", index)),
        })
    }

    fn handle(&self, index: u16) -> Result<Handle> {
        let Entry::Handle(kind, member) = *self.entry(index) else { return Err(not_a("method handle", index)) };
        let is_method = kind >= ReferenceKind::InvokeVirtual.kind();
        Ok(Handle { kind: ReferenceKind::try_from(kind)?, member: self.member(member, is_method)? })
    }

    fn dynamic(&self, index: u16, signature: (Text, Text), depth: usize, nested: &mut usize) -> Result<Arc<Dynamic>> {
        let indexes = self.bootstraps.get(usize::from(index)).ok_or_else(|| not_a("bootstrap method", index))?;
        let arguments = indexes[1..].iter().map(|&argument| self.nested_constant(argument, depth + 1, nested));
        let arguments = arguments.collect::<Result<_>>()?;
        Ok(Arc::new(Dynamic {
            name: signature.0,
            descriptor: signature.1,
            bootstrap: self.handle(indexes[0])?,
            arguments,
        }))
    }

    /// The index of a `Utf8` constant, which is added if need be. A full pool is reported when the class is encoded.
    pub fn add_text(&mut self, text: &Text) -> u16 {
        self.add(Entry::Utf8(text.clone()))
    }

    /// The index of a class constant.
    pub fn add_class(&mut self, name: &Text) -> u16 {
        self.add_named(CLASS, name)
    }

    fn add_named(&mut self, tag: u8, text: &Text) -> u16 {
        let text = self.add_text(text);
        self.add(Entry::One(tag, text))
    }

    fn add_described(&mut self, tag: u8, first: u16, name: &Text, descriptor: &Text) -> u16 {
        let name_and_type = Entry::Two(NAME_AND_TYPE, self.add_text(name), self.add_text(descriptor));
        let name_and_type = self.add(name_and_type);
        self.add(Entry::Two(tag, first, name_and_type))
    }

    pub(crate) fn add_member(&mut self, member: &Member) -> u16 {
        let tag = match (member.descriptor.starts_with('('), member.in_interface) {
            (false, _) => FIELD,
            (true, false) => METHOD,
            (true, true) => INTERFACE_METHOD,
        };
        let owner = self.add_class(&member.owner);
        self.add_described(tag, owner, &member.name, &member.descriptor)
    }

    pub(crate) fn add_constant(&mut self, constant: &Constant) -> u16 {
        match constant {
            Constant::String(text) => self.add_named(STRING, text),
            Constant::Class(name) => self.add_class(name),
            Constant::MethodType(descriptor) => self.add_named(METHOD_TYPE, descriptor),
            Constant::Handle(handle) => {
                let member = self.add_member(&handle.member);
                self.add(Entry::Handle(handle.kind.kind(), member))
            }
            Constant::Dynamic(dynamic) => self.add_dynamic(dynamic),
            number => self.add(Entry::Number(number.clone())),
        }
    }

    pub(crate) fn add_dynamic(&mut self, dynamic: &Dynamic) -> u16 {
        let mut indexes = vec![self.add_constant(&Constant::Handle(dynamic.bootstrap.clone()))];
        indexes.extend(dynamic.arguments.iter().map(|argument| self.add_constant(argument)));
        let bootstrap = self.bootstraps.iter().position(|known| *known == indexes).unwrap_or_else(|| {
            self.bootstraps.push(indexes);
            self.bootstraps.len() - 1
        });
        let tag = if dynamic.descriptor.starts_with('(') { INVOKE_DYNAMIC } else { DYNAMIC };
        self.add_described(tag, bootstrap as u16, &dynamic.name, &dynamic.descriptor)
    }

    fn add(&mut self, entry: Entry) -> u16 {
        if self.index.is_empty() {
            // Reversed, so that the first of equal constants wins.
            self.index = self.entries.iter().enumerate().rev().map(|(at, entry)| (entry.clone(), at as u16)).collect();
        }
        if let Some(&index) = self.index.get(&entry) {
            return index;
        }
        let index = self.entries.len();
        let width = if let Entry::Number(number) = &entry { usize::from(number.kind().slots()) } else { 1 };
        let written = if index + width > usize::from(u16::MAX) {
            Err(Error::TooMany("constants"))
        } else {
            write_entry(&entry, &mut self.encoded)
        };
        if let Err(error) = written {
            self.overflow = Some(error);
            return 0;
        }
        self.index.insert(entry.clone(), index as u16);
        self.entries.push(entry);
        self.entries.resize(index + width, Entry::Unusable);
        index as u16
    }
}

fn not_a(what: &str, index: u16) -> Error {
    malformed(format!("constant {index} is not a {what}"))
}

fn convert(raw: &Raw<'_>) -> Result<Entry> {
    Ok(match *raw {
        Raw::Utf8(ref text) => Entry::Utf8(Text::from_java(text)?),
        Raw::Integer(value) => Entry::Number(Constant::Int(value)),
        Raw::Float(value) => Entry::Number(Constant::Float(value.to_bits())),
        Raw::Long(value) => Entry::Number(Constant::Long(value)),
        Raw::Double(value) => Entry::Number(Constant::Double(value.to_bits())),
        Raw::Class(index) | Raw::String(index) | Raw::MethodType(index) => Entry::One(raw.tag(), index),
        Raw::FieldRef { class_index: first, name_and_type_index: second }
        | Raw::MethodRef { class_index: first, name_and_type_index: second }
        | Raw::InterfaceMethodRef { class_index: first, name_and_type_index: second }
        | Raw::NameAndType { name_index: first, descriptor_index: second }
        | Raw::Dynamic { bootstrap_method_attr_index: first, name_and_type_index: second }
        | Raw::InvokeDynamic { bootstrap_method_attr_index: first, name_and_type_index: second } => {
            Entry::Two(raw.tag(), first, second)
        }
        Raw::MethodHandle { ref reference_kind, reference_index } => {
            Entry::Handle(reference_kind.kind(), reference_index)
        }
        Raw::Module(_) | Raw::Package(_) => Entry::Unusable,
    })
}

fn write_entry(entry: &Entry, out: &mut Vec<u8>) -> Result<()> {
    match *entry {
        Entry::Utf8(ref text) => {
            let bytes = text.to_java();
            out.push(1);
            out.count(bytes.len(), "characters in a name")?;
            out.extend(bytes);
        }
        Entry::Number(Constant::Int(value)) => Raw::Integer(value).to_bytes(out)?,
        Entry::Number(Constant::Float(bits)) => Raw::Float(f32::from_bits(bits)).to_bytes(out)?,
        Entry::Number(Constant::Long(value)) => Raw::Long(value).to_bytes(out)?,
        Entry::Number(Constant::Double(bits)) => Raw::Double(f64::from_bits(bits)).to_bytes(out)?,
        Entry::One(tag, index) => {
            out.push(tag);
            out.u16(index);
        }
        Entry::Two(tag, first, second) => {
            out.push(tag);
            out.u16(first);
            out.u16(second);
        }
        Entry::Handle(kind, member) => {
            out.extend([15, kind]);
            out.u16(member);
        }
        Entry::Number(_) | Entry::Unusable => return Err(malformed("null is not a pool constant")),
    }
    Ok(())
}
