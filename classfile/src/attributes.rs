//! Raw attributes, and readers for those that tools ask about.

use crate::{
    Class, Constant, Field, Method, Pool, Result, Text,
    bytes::{Put, Reader, read_table},
    error::malformed,
};

/// An attribute as it is in the file.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// Its name.
    pub name: Text,
    /// Its contents, which may hold indexes into its class's pool.
    pub bytes: Vec<u8>,
}

/// A row of the `InnerClasses` attribute.
#[derive(Clone, Debug)]
pub struct InnerClass {
    /// The nested class.
    pub name: Text,
    /// The class that it is a member of. Local and anonymous classes have none.
    pub outer: Option<Text>,
    /// Its name in the source. Anonymous classes have none.
    pub simple_name: Option<Text>,
    /// Its modifiers in the source.
    pub access: u16,
}

pub(crate) fn parse(reader: &mut Reader<'_>, pool: &Pool) -> Result<Vec<Attribute>> {
    read_table(reader, |reader| {
        let name = pool.text(reader.read_u16()?)?;
        let length = reader.read_u32()? as usize;
        Ok(Attribute { name, bytes: reader.read_bytes(length)?.to_vec() })
    })
}

pub(crate) fn encode(attributes: &[Attribute], pool: &mut Pool, out: &mut Vec<u8>) -> Result<()> {
    out.count(attributes.len(), "attributes")?;
    for attribute in attributes {
        out.u16(pool.add_text(&attribute.name));
        out.u32(attribute.bytes.len() as u32);
        out.extend(&attribute.bytes);
    }
    Ok(())
}

pub(crate) fn find<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a [u8]> {
    attributes.iter().find(|attribute| attribute.name == name).map(|attribute| &*attribute.bytes)
}

pub(crate) fn replace(attributes: &mut Vec<Attribute>, name: &str, bytes: Vec<u8>) {
    match attributes.iter_mut().find(|attribute| attribute.name == name) {
        Some(attribute) => attribute.bytes = bytes,
        None => attributes.push(Attribute { name: name.into(), bytes }),
    }
}

/// Steps over an annotation (JVMS 4.7.16) and gives the index of its type. Nesting uses no native stack.
pub(crate) fn skip_annotation(reader: &mut Reader<'_>) -> Result<u16> {
    let type_index = reader.read_u16()?;
    // For each open annotation or array: the values left, and whether each has a name.
    let mut open = vec![(reader.read_u16()?, true)];
    while let Some((left, named)) = open.pop() {
        if left == 0 {
            continue;
        }
        open.push((left - 1, named));
        reader.skip(if named { 2 } else { 0 })?;
        match reader.read_u8()? {
            b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c' => reader.skip(2)?,
            b'e' => reader.skip(4)?,
            b'[' => open.push((reader.read_u16()?, false)),
            b'@' => {
                reader.skip(2)?;
                open.push((reader.read_u16()?, true));
            }
            tag => return Err(malformed(format!("an annotation has a value with the unknown tag {tag}"))),
        }
    }
    Ok(type_index)
}

impl Class {
    /// The contents of the attribute with this name.
    pub fn attribute(&self, name: &str) -> Option<&[u8]> {
        find(&self.attributes, name)
    }

    /// Adds or replaces an attribute.
    pub fn set_attribute(&mut self, name: &str, bytes: Vec<u8>) {
        replace(&mut self.attributes, name, bytes);
    }

    /// The name of the source file, without a folder.
    pub fn source_file(&self) -> Option<Text> {
        self.pool.text(single_index(self.attribute("SourceFile")?)?).ok()
    }

    /// Sets the name of the source file.
    pub fn set_source_file(&mut self, name: &Text) {
        let index = self.pool.add_text(name);
        self.set_attribute("SourceFile", index.to_be_bytes().into());
    }

    /// The generic signature, if the class has one.
    pub fn signature(&self) -> Option<Text> {
        self.pool.text(single_index(self.attribute("Signature")?)?).ok()
    }

    /// Sets the generic signature.
    pub fn set_signature(&mut self, signature: &Text) {
        let index = self.pool.add_text(signature);
        self.set_attribute("Signature", index.to_be_bytes().into());
    }

    /// Adds a static field that starts out with a value.
    pub fn add_constant_field(&mut self, mut field: Field, value: &Constant) {
        replace(&mut field.attributes, "ConstantValue", self.pool.add_constant(value).to_be_bytes().into());
        self.fields.push(field);
    }

    /// Gives a method that has no annotations one with this descriptor and no values.
    pub fn annotate(&mut self, method: &mut Method, annotation: &Text) {
        let mut bytes = Vec::new();
        [1, self.pool.add_text(annotation), 0].into_iter().for_each(|word| bytes.u16(word));
        replace(&mut method.attributes, "RuntimeInvisibleAnnotations", bytes);
    }

    /// The class whose private members this one shares: itself, unless it says otherwise.
    pub fn nest_host(&self) -> Text {
        let declared = self.attribute("NestHost").filter(|_| self.version >= 55).and_then(single_index);
        declared.and_then(|index| self.pool.class(index).ok()).unwrap_or_else(|| self.name.clone())
    }

    /// The classes that this one accepts into its nest.
    pub fn nest_members(&self) -> Result<Vec<Text>> {
        self.table("NestMembers", |reader| self.pool.class(reader.read_u16()?))
    }

    /// The subclasses of a sealed class. Empty if it is not sealed.
    pub fn permitted_subclasses(&self) -> Result<Vec<Text>> {
        self.table("PermittedSubclasses", |reader| self.pool.class(reader.read_u16()?))
    }

    /// The nested classes that this class mentions, itself included if it is one.
    pub fn inner_classes(&self) -> Result<Vec<InnerClass>> {
        self.table("InnerClasses", |reader| {
            Ok(InnerClass {
                name: self.pool.class(reader.read_u16()?)?,
                outer: self.pool.class(reader.read_u16()?).ok(),
                simple_name: self.pool.text(reader.read_u16()?).ok(),
                access: reader.read_u16()?,
            })
        })
    }

    /// The descriptors of a method's annotations, with class or runtime retention.
    pub fn annotations(&self, method: &Method) -> Result<Vec<Text>> {
        let mut types = Vec::new();
        for name in ["RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"] {
            if let Some(bytes) = method.attribute(name) {
                types.extend(read_table(&mut Reader::new(bytes), |reader| self.pool.text(skip_annotation(reader)?))?);
            }
        }
        Ok(types)
    }

    /// The value that a static field has before the class is initialised.
    pub fn constant_value(&self, field: &Field) -> Result<Option<Constant>> {
        field.attribute("ConstantValue").map(|bytes| self.pool.constant(single_index(bytes).unwrap_or(0))).transpose()
    }

    /// Of a module descriptor: each service that it provides, with the classes that do so.
    pub fn provided_services(&self) -> Result<Vec<(Text, Vec<Text>)>> {
        let Some(module) = self.attribute("Module") else { return Ok(Vec::new()) };
        let reader = &mut Reader::new(module);
        let skip_table = |reader: &mut Reader<'_>, row: usize| -> Result<()> {
            let rows = usize::from(reader.read_u16()?);
            Ok(reader.skip(rows * row)?)
        };
        reader.skip(6)?;
        skip_table(reader, 6)?;
        for _exports_and_opens in 0..2 {
            for _ in 0..reader.read_u16()? {
                reader.skip(4)?;
                skip_table(reader, 2)?;
            }
        }
        skip_table(reader, 2)?;
        let class = |reader: &mut Reader<'_>| self.pool.class(reader.read_u16()?);
        read_table(reader, |reader| Ok((class(reader)?, read_table(reader, class)?)))
    }

    fn table<T>(&self, name: &str, item: impl FnMut(&mut Reader<'_>) -> Result<T>) -> Result<Vec<T>> {
        self.attribute(name).map_or(Ok(Vec::new()), |bytes| read_table(&mut Reader::new(bytes), item))
    }
}

fn single_index(bytes: &[u8]) -> Option<u16> {
    Some(u16::from_be_bytes(bytes.try_into().ok()?))
}
