//! The attribute that says that a class has been rewritten, and how.

use classfile::{Class, Text};

/// What later runs need to know about a rewritten class.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// The version of the Java runtime that it needs.
    pub runtime_version: u32,
    /// The name of its calling convention.
    pub convention: String,
    /// A hash of the class file that it was made from.
    pub origin: u64,
    /// The indexes of its interruptible methods, ascending.
    pub interruptible: Vec<usize>,
    /// The other classes whose code it has copied or relies on, with their origins.
    pub dependencies: Vec<(Text, u64)>,
}

impl Stamp {
    /// The attribute's name. It is in the constant pool of every rewritten or generated class.
    pub const ATTRIBUTE: &str = "org.serialthreads.Rewritten";

    /// The class's stamp. One that cannot be read has runtime version 0, which no runtime has.
    pub fn of(class: &Class) -> Option<Self> {
        class.attribute(Self::ATTRIBUTE).map(|bytes| Self::parse(bytes).unwrap_or_default())
    }

    /// Records end with `;`, which no class name contains. Text survives tools that rebuild the constant pool.
    fn parse(bytes: &[u8]) -> Option<Self> {
        let mut records = str::from_utf8(bytes).ok()?.split_terminator(';');
        let hash = |text| u64::from_str_radix(text, 16).ok();
        Some(Self {
            runtime_version: records.next()?.parse().ok()?,
            convention: records.next()?.into(),
            origin: hash(records.next()?)?,
            interruptible: records.next()?.split_whitespace().map(|index| index.parse().ok()).collect::<Option<_>>()?,
            dependencies: records
                .map(|record| record.split_once(' ').and_then(|(origin, name)| Some((name.into(), hash(origin)?))))
                .collect::<Option<_>>()?,
        })
    }

    /// Puts the stamp on a class.
    pub fn apply(&self, class: &mut Class) {
        let indexes: Vec<_> = self.interruptible.iter().map(usize::to_string).collect();
        let mut text = format!("{};{};{:x};{};", self.runtime_version, self.convention, self.origin, indexes.join(" "));
        text.extend(self.dependencies.iter().map(|(name, origin)| format!("{origin:x} {name};")));
        class.set_attribute(Self::ATTRIBUTE, text.into_bytes());
    }
}
