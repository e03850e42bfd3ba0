//! Giving other names to the classes that a class file mentions.

use std::collections::BTreeSet;

use super::{CLASS, Entry, Pool, STRING, write_entry};
use crate::{
    Result, Text,
    bytes::{Put, Reader},
    descriptor,
};

impl Pool {
    /// Every class in a class constant, or in a text that reads as a descriptor.
    pub fn mentioned_classes(&self) -> BTreeSet<Text> {
        let mut names: BTreeSet<_> = self.classes().filter(|name| !name.starts_with('[')).collect();
        for entry in &self.entries {
            if let Entry::Utf8(text) = entry {
                names.extend(types_in(text).into_iter().filter_map(class_in).map(Text::from));
            }
        }
        names
    }

    /// The same class file, with other names in its class constants and descriptors. Strings stay as they are.
    pub fn rename_classes(class_file: &[u8], rename: impl Fn(&str) -> Option<String>) -> Result<Vec<u8>> {
        let reader = &mut Reader::new(class_file);
        crate::class::read_version(reader)?;
        let mut out = class_file[..reader.position()].to_vec();
        let pool = Self::parse(reader)?;
        let mut entries = pool.entries.clone();
        for (index, entry) in pool.entries.iter().enumerate() {
            // One text may serve as a class's name, a member's name and a string, so these get a text of their own.
            let (tag, own_text) = match *entry {
                Entry::Utf8(ref text) => {
                    renamed_descriptor(text, &rename).inspect(|new| entries[index] = Entry::Utf8(new.clone()));
                    continue;
                }
                Entry::One(CLASS, name) => (CLASS, rename(&pool.text(name)?).map(Text::from)),
                Entry::One(STRING, text) => {
                    (STRING, Some(pool.text(text)?).filter(|text| renamed_descriptor(text, &rename).is_some()))
                }
                _ => continue,
            };
            if let Some(text) = own_text {
                entries[index] = Entry::One(tag, entries.len() as u16);
                entries.push(Entry::Utf8(text));
            }
        }
        out.count(entries.len(), "constants")?;
        for entry in entries.iter().filter(|entry| **entry != Entry::Unusable) {
            write_entry(entry, &mut out)?;
        }
        out.extend(&class_file[reader.position()..]);
        Ok(out)
    }
}

/// The parameters and the result of a method's descriptor, or a field's type. Other texts have none.
fn types_in(text: &str) -> Vec<&str> {
    if descriptor::is_method(text) {
        descriptor::parameters(text).chain([descriptor::result(text)]).collect()
    } else {
        Vec::from_iter(descriptor::is_field(text).then_some(text))
    }
}

fn class_in(type_: &str) -> Option<&str> {
    type_.trim_start_matches('[').strip_prefix('L')?.strip_suffix(';')
}

/// `None` if nothing changes.
fn renamed_descriptor(text: &str, rename: impl Fn(&str) -> Option<String>) -> Option<Text> {
    let renamed = |type_: &str| match class_in(type_).and_then(&rename) {
        Some(name) => format!("{}L{name};", &type_[..type_.len() - type_.trim_start_matches('[').len()]),
        None => type_.to_owned(),
    };
    let mut types: Vec<_> = types_in(text).into_iter().map(renamed).collect();
    let last = types.pop()?;
    let new = if text.starts_with('(') { format!("({}){last}", types.concat()) } else { last };
    (new != text).then(|| new.into())
}
