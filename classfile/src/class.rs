use ristretto_classfile::{ClassAccessFlags, FieldAccessFlags, MethodAccessFlags};

use crate::{
    Attribute, Body, Frame, Pool, Result, Text,
    attributes::{self, replace},
    body,
    bytes::{Put, Reader, read_table},
    descriptor,
    error::malformed,
};

/// The newest major version whose rules are known: Java 25.
pub const NEWEST_VERSION: u16 = 69;
const MAGIC: u32 = 0xCAFE_BABE;
const BOOTSTRAP_METHODS: &str = "BootstrapMethods";

/// A class, interface or module descriptor.
#[derive(Clone, Debug)]
pub struct Class {
    /// The major version: 61 is Java 17.
    pub version: u16,
    /// The minor version: 65535 marks preview features.
    pub minor_version: u16,
    /// The constants that the raw attributes refer to.
    pub pool: Pool,
    /// The modifiers, unknown bits included.
    pub access: ClassAccessFlags,
    /// The name, with slashes.
    pub name: Text,
    /// Absent only in `java/lang/Object` and module descriptors.
    pub superclass: Option<Text>,
    /// The direct superinterfaces.
    pub interfaces: Vec<Text>,
    /// The declared fields.
    pub fields: Vec<Field>,
    /// The declared methods.
    pub methods: Vec<Method>,
    /// The class's own attributes.
    pub attributes: Vec<Attribute>,
}

/// A declared field or method.
#[derive(Clone, Debug)]
pub struct Declaration<Flags> {
    /// The modifiers, unknown bits included.
    pub access: Flags,
    /// The member's name.
    pub name: Text,
    /// The member's descriptor.
    pub descriptor: Text,
    /// The attributes, among them a method's `Code`.
    pub attributes: Vec<Attribute>,
}

/// A declared field.
pub type Field = Declaration<FieldAccessFlags>;
/// A declared method.
pub type Method = Declaration<MethodAccessFlags>;

impl<Flags> Declaration<Flags> {
    /// A member with no attributes.
    pub fn new(access: Flags, name: impl Into<Text>, descriptor: impl Into<Text>) -> Self {
        Self { access, name: name.into(), descriptor: descriptor.into(), attributes: Vec::new() }
    }

    /// The contents of the attribute with this name.
    pub fn attribute(&self, name: &str) -> Option<&[u8]> {
        attributes::find(&self.attributes, name)
    }

    fn parse(reader: &mut Reader<'_>, pool: &Pool, flags: fn(u16) -> Flags, valid: fn(&str) -> bool) -> Result<Self> {
        Ok(Self {
            access: flags(reader.read_u16()?),
            name: pool.text(reader.read_u16()?)?,
            descriptor: pool.checked_text(reader.read_u16()?, valid, "descriptor")?,
            attributes: attributes::parse(reader, pool)?,
        })
    }

    fn encode(&self, access: u16, pool: &mut Pool, out: &mut Vec<u8>) -> Result<()> {
        out.u16(access);
        out.u16(pool.add_text(&self.name));
        out.u16(pool.add_text(&self.descriptor));
        attributes::encode(&self.attributes, pool, out)
    }
}

impl Method {
    /// Whether the method has no receiver.
    pub fn is_static(&self) -> bool {
        self.access.contains(MethodAccessFlags::STATIC)
    }

    /// The local variable slots that the receiver and the parameters take.
    pub fn argument_slots(&self) -> u16 {
        u16::from(!self.is_static()) + descriptor::parameter_slots(&self.descriptor)
    }

    /// The size of its bytecode, if it has any.
    pub fn code_size(&self) -> Option<usize> {
        Some(u32::from_be_bytes(self.attribute("Code")?.get(4..8)?.try_into().ok()?) as usize)
    }

    /// Replaces the code. `body` must have complete frames, `max_stack` and `max_locals`.
    pub fn set_body(&mut self, owner: &Text, pool: &mut Pool, body: &Body) -> Result<()> {
        let code = body::encode(body, &Frame::on_entry(owner, self), pool)?;
        replace(&mut self.attributes, "Code", code);
        Ok(())
    }
}

/// Gives the minor and the major version.
pub(crate) fn read_version(reader: &mut Reader<'_>) -> Result<(u16, u16)> {
    if reader.read_u32()? != MAGIC {
        return Err(malformed("it does not start with 0xCAFEBABE"));
    }
    Ok((reader.read_u16()?, reader.read_u16()?))
}

impl Class {
    /// A class with no members.
    pub fn new(version: u16, access: ClassAccessFlags, name: impl Into<Text>, superclass: impl Into<Text>) -> Self {
        Self {
            version,
            minor_version: 0,
            pool: Pool::default(),
            access,
            name: name.into(),
            superclass: Some(superclass.into()),
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            attributes: Vec::new(),
        }
    }

    /// Reads a class file of any version. Method bodies are decoded later, by [`Class::body`].
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let reader = &mut Reader::new(bytes);
        let (minor_version, version) = read_version(reader)?;
        let mut pool = Pool::parse(reader)?;
        let access = ClassAccessFlags::from_bits_retain(reader.read_u16()?);
        let name = pool.class(reader.read_u16()?)?;
        let superclass =
            Some(reader.read_u16()?).filter(|&index| index != 0).map(|index| pool.class(index)).transpose()?;
        let interfaces = read_table(reader, |reader| pool.class(reader.read_u16()?))?;
        if let Some(array) = interfaces.iter().chain(&superclass).chain([&name]).find(|name| name.starts_with('[')) {
            return Err(malformed(format!("the array type {array} is used as a class")));
        }
        let fields = read_table(reader, |reader| {
            Field::parse(reader, &pool, FieldAccessFlags::from_bits_retain, descriptor::is_field)
        })?;
        let methods = read_table(reader, |reader| {
            Method::parse(reader, &pool, MethodAccessFlags::from_bits_retain, descriptor::is_method)
        })?;
        let attributes = attributes::parse(reader, &pool)?;
        if reader.remaining() > 0 {
            return Err(malformed("it has extra bytes at the end"));
        }
        if let Some(bootstraps) = attributes::find(&attributes, BOOTSTRAP_METHODS) {
            pool.parse_bootstraps(bootstraps)?;
        }
        Ok(Self { version, minor_version, pool, access, name, superclass, interfaces, fields, methods, attributes })
    }

    /// Writes the class file.
    pub fn encode(mut self) -> Result<Vec<u8>> {
        if let Some(bootstraps) = self.pool.encode_bootstraps()? {
            replace(&mut self.attributes, BOOTSTRAP_METHODS, bootstraps);
        }
        // The pool comes first in the file, but the rest still adds to it.
        let pool = &mut self.pool;
        let mut rest = Vec::new();
        rest.u16(self.access.bits());
        rest.u16(pool.add_class(&self.name));
        rest.u16(self.superclass.as_ref().map_or(0, |name| pool.add_class(name)));
        rest.count(self.interfaces.len(), "interfaces")?;
        self.interfaces.iter().for_each(|name| rest.u16(pool.add_class(name)));
        rest.count(self.fields.len(), "fields")?;
        self.fields.iter().try_for_each(|field| field.encode(field.access.bits(), pool, &mut rest))?;
        rest.count(self.methods.len(), "methods")?;
        self.methods.iter().try_for_each(|method| method.encode(method.access.bits(), pool, &mut rest))?;
        attributes::encode(&self.attributes, pool, &mut rest)?;

        let mut out = Vec::new();
        out.u32(MAGIC);
        out.u16(self.minor_version);
        out.u16(self.version);
        pool.encode(&mut out)?;
        out.extend(rest);
        Ok(out)
    }

    /// Decodes one of this class's methods. An abstract or native one has no body.
    pub fn body(&self, method: &Method) -> Result<Option<Body>> {
        let decode = |code| body::decode(code, Frame::on_entry(&self.name, method), &self.pool);
        method.attribute("Code").map(decode).transpose()
    }

    /// Whether this is an interface.
    pub fn is_interface(&self) -> bool {
        self.access.contains(ClassAccessFlags::INTERFACE)
    }

    /// The superclass, then the direct interfaces.
    pub fn supertypes(&self) -> impl Iterator<Item = &Text> {
        self.superclass.iter().chain(&self.interfaces)
    }

    /// The declared method with this name and descriptor.
    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Method> {
        self.methods.iter().find(|method| method.name == name && method.descriptor == descriptor)
    }
}
