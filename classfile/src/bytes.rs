//! The format's counted tables.

pub(crate) use ristretto_classfile::byte_reader::ByteReader as Reader;

use crate::{Error, Result};

/// Reads a 16-bit count and that many items.
pub(crate) fn read_table<'a, T>(
    reader: &mut Reader<'a>,
    mut item: impl FnMut(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    collect_exactly((0..reader.read_u16()?).map(|_| item(reader)))
}

/// `collect` cannot know the length of results, and would leave room to spare in each of many small tables.
pub(crate) fn collect_exactly<T>(mut items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut all = Vec::with_capacity(items.len());
    items.try_for_each(|item| item.map(|item| all.push(item)))?;
    Ok(all)
}

pub(crate) trait Put {
    fn u16(&mut self, value: u16);
    fn u32(&mut self, value: u32);
    /// Writes a table's length. `what` names its items in the error.
    fn count(&mut self, count: usize, what: &'static str) -> Result<()>;
}

impl Put for Vec<u8> {
    fn u16(&mut self, value: u16) {
        self.extend(value.to_be_bytes());
    }

    fn u32(&mut self, value: u32) {
        self.extend(value.to_be_bytes());
    }

    fn count(&mut self, count: usize, what: &'static str) -> Result<()> {
        self.u16(u16::try_from(count).map_err(|_| Error::TooMany(what))?);
        Ok(())
    }
}
