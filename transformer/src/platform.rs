//! The JDK's own classes, which give supertypes and access rights.

use std::sync::OnceLock;

use classfile::{Class, ClassAccessFlags, NEWEST_VERSION, OBJECT};
use classpath::{JdkImage, is_in_jdk_package};
use javac::{Embedded, Jdk};

pub(crate) struct Platform {
    /// The installed JDK's classes.
    image: OnceLock<Option<JdkImage>>,
    fallback: Embedded,
}

pub(crate) fn embedded_class(files: Embedded, name: &str) -> Option<&'static [u8]> {
    let entry = format!("{name}.class");
    files.binary_search_by_key(&entry.as_str(), |(name, _)| name).ok().map(|index| files[index].1)
}

impl Platform {
    /// With `use_jdk` false, `fallback` is all that there is.
    pub fn new(fallback: Embedded, use_jdk: bool) -> Self {
        Self { image: if use_jdk { OnceLock::new() } else { None.into() }, fallback }
    }

    pub fn class(&self, name: &str) -> Option<Class> {
        if !is_in_jdk_package(name) {
            return None;
        }
        let image = self.image.get_or_init(|| JdkImage::open(Jdk::find().ok()?.home()).ok());
        let found = match image {
            Some(image) => image.read(&format!("{name}.class")).and_then(|bytes| Class::parse(&bytes).ok()),
            None => embedded_class(self.fallback, name).and_then(|bytes| Class::parse(bytes).ok()),
        };
        // The class may be from a newer JDK. Nothing in it is interruptible, and as it is not public, no cast names it.
        let is_assumed = name != OBJECT && (image.is_none() || name.starts_with("java/"));
        found.or_else(|| is_assumed.then(|| Class::new(NEWEST_VERSION, ClassAccessFlags::SUPER, name, OBJECT)))
    }
}
