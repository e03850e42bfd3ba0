//! The JDK's own classes, which give supertypes and access rights.

use std::{
    fs::{self, File},
    io::Read,
    path::Path,
    sync::OnceLock,
};

use classfile::{Class, ClassAccessFlags, NEWEST_VERSION, OBJECT};
use javac::{Embedded, Jdk};
use ristretto_jimage::Image;

/// Without a JDK at hand, a class in these packages is taken for one of its own.
const JDK_PACKAGES: [&str; 8] =
    ["java/", "javax/", "jdk/", "sun/", "com/sun/", "org/w3c/dom/", "org/xml/sax/", "org/ietf/jgss/"];

pub(crate) struct Platform {
    /// The installed JDK's classes, and the names of its modules.
    image: OnceLock<Option<(Image, Vec<String>)>>,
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
        if !JDK_PACKAGES.iter().any(|package| name.starts_with(package)) {
            return None;
        }
        let image = self.image.get_or_init(|| open_image(Jdk::find().ok()?.home()));
        let found = match image {
            Some((image, modules)) => modules.iter().find_map(|module| {
                Class::parse(image.get_resource(&format!("/{module}/{name}.class")).ok()?.data()).ok()
            }),
            None => embedded_class(self.fallback, name).and_then(|bytes| Class::parse(bytes).ok()),
        };
        // The class may be from a newer JDK. Nothing in it is interruptible, and as it is not public, no cast names it.
        let is_assumed = name != OBJECT && (image.is_none() || name.starts_with("java/"));
        found.or_else(|| is_assumed.then(|| Class::new(NEWEST_VERSION, ClassAccessFlags::SUPER, name, OBJECT)))
    }
}

fn open_image(home: &Path) -> Option<(Image, Vec<String>)> {
    let release = fs::read_to_string(home.join("release")).ok()?;
    let modules = release.lines().find_map(|line| line.strip_prefix("MODULES="))?.trim_matches('"');
    let path = home.join("lib/modules");
    let image = (!is_compressed(&path)?).then(|| Image::from_file(&path).ok())??;
    Some((image, modules.split_whitespace().map(String::from).collect()))
}

/// The image library panics on compressed resources, so this looks for one in the image's index first.
fn is_compressed(path: &Path) -> Option<bool> {
    const COMPRESSED_SIZE: u8 = 6;
    let mut file = File::open(path).ok()?;
    let mut header = [0; 28];
    file.read_exact(&mut header).ok()?;
    let word = |index: usize| u64::from(u32::from_ne_bytes(header.as_chunks().0[index]));
    let (table_length, locations_size) = (word(4), word(5));
    std::io::Seek::seek_relative(&mut file, i64::try_from(8 * table_length).ok()?).ok()?;
    let mut locations = Vec::new();
    // Compression covers the whole image, so the first thousands of resources tell.
    file.take(locations_size.min(1 << 16)).read_to_end(&mut locations).ok()?;
    // Each attribute is a byte with its kind and its length less one, and then its value. Kind 0 ends a resource.
    let mut at = 0;
    while let Some(&attribute) = locations.get(at) {
        match attribute >> 3 {
            COMPRESSED_SIZE => return Some(true),
            0 => at += 1,
            _ => at += 2 + usize::from(attribute & 7),
        }
    }
    Some(false)
}
