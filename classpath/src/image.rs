//! The classes and resources of an installed JDK, which are in its `lib/modules`.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use ristretto_jimage::Image;

use crate::Error;

/// Whether a JDK may have a class or resource of this name, such as `javax/xml/XMLConstants`.
pub fn is_in_jdk_package(name: &str) -> bool {
    let packages = ["java/", "javax/", "jdk/", "sun/", "com/sun/", "org/w3c/dom/", "org/xml/sax/", "org/ietf/jgss/"];
    packages.iter().any(|package| name.starts_with(package))
}

/// An open run-time image.
pub struct JdkImage {
    image: Image,
    modules: Vec<String>,
}

impl JdkImage {
    /// Opens that of the JDK in this folder.
    pub fn open(home: &Path) -> Result<Self, Error> {
        let release = home.join("release");
        let release = fs::read_to_string(&release).map_err(|source| Error { path: release, source })?;
        let modules = release.lines().find_map(|line| line.strip_prefix("MODULES=")).unwrap_or("java.base");
        let path = home.join("lib/modules");
        let image = match is_compressed(&path) {
            Some(false) => Image::from_file(&path).map_err(io::Error::other),
            Some(true) => Err(io::Error::other("it was compressed by jlink, and only a plain image can be read")),
            None => Err(io::Error::other("it is missing or damaged")),
        };
        let modules = modules.trim_matches('"').split_whitespace().map(String::from).collect();
        Ok(Self { image: image.map_err(|source| Error { path, source })?, modules })
    }

    /// The file of this name, such as `java/lang/Object.class`, in whichever module has it.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        if name.contains('.') {
            return self.read_all(name).next();
        }
        // The image library does not find a file that has no extension by its name.
        self.image.iter().flatten().find(|file| file.name() == name).map(|file| file.data().to_vec())
    }

    /// The file of this name in each module that has one.
    pub fn read_all(&self, name: &str) -> impl Iterator<Item = Vec<u8>> {
        let read = move |module| Some(self.image.get_resource(&format!("/{module}/{name}")).ok()?.data().to_vec());
        self.modules.iter().filter_map(read)
    }

    /// The names of all its files that are in the JDK's packages.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.image.iter().flatten().map(|file| file.name()).filter(|name| is_in_jdk_package(name))
    }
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
