use std::borrow::Cow;

use ristretto_classfile::{Constant, ConstantPool};

use crate::{Result, bytes::Reader, class::read_version};

/// The names in a class file's constant pool, without the cost of parsing the class.
#[derive(Debug)]
pub struct Outline<'a> {
    pool: ConstantPool<'a>,
    /// The class, then its direct supertypes.
    header: Vec<u16>,
}

impl<'a> Outline<'a> {
    /// Reads the pool and the supertypes, and checks that the rest is all there.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        read_version(&mut reader)?;
        let pool = ConstantPool::from_bytes(&mut reader)?;
        reader.skip(2)?;
        let mut header = vec![reader.read_u16()?, reader.read_u16()?];
        for _ in 0..reader.read_u16()? {
            header.push(reader.read_u16()?);
        }
        pool.try_get_class(header[0])?;
        for _fields_and_methods in 0..2 {
            for _ in 0..reader.read_u16()? {
                reader.skip(6)?;
                skip_attributes(&mut reader)?;
            }
        }
        skip_attributes(&mut reader)?;
        Ok(Self { pool, header })
    }

    fn class(&self, index: u16) -> Option<Cow<'_, str>> {
        Some(self.pool.try_get_class(index).ok()?.to_str_lossy())
    }

    /// The class's own name.
    pub fn name(&self) -> Cow<'_, str> {
        self.class(self.header[0]).unwrap_or_default()
    }

    /// Its superclass and direct interfaces.
    pub fn supertypes(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.header[1..].iter().filter_map(|&index| self.class(index))
    }

    /// Every class whose members the code may use, and every interface that one of its lambdas may implement.
    pub fn used_classes(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.pool.iter().filter_map(|constant| match *constant {
            Constant::Class(name) => Some(self.pool.try_get_utf8(name).ok()?.to_str_lossy()),
            Constant::InvokeDynamic { name_and_type_index, .. } => {
                let (_, &descriptor) = self.pool.try_get_name_and_type(name_and_type_index).ok()?;
                let descriptor = self.pool.try_get_utf8(descriptor).ok()?.to_str_lossy();
                Some(crate::descriptor::class_name(crate::descriptor::result(&descriptor)).to_owned().into())
            }
            _ => None,
        })
    }

    /// Whether some name, descriptor or string starts with `prefix`.
    pub fn has_text_starting(&self, prefix: &str) -> bool {
        self.pool
            .iter()
            .any(|constant| matches!(constant, Constant::Utf8(text) if text.as_bytes().starts_with(prefix.as_bytes())))
    }
}

fn skip_attributes(reader: &mut Reader<'_>) -> Result<()> {
    for _ in 0..reader.read_u16()? {
        reader.skip(2)?;
        let length = reader.read_u32()?;
        reader.skip(length as usize)?;
    }
    Ok(())
}
