//! Where each file of the library comes from.

use std::{fs, io, path::PathBuf, sync::OnceLock};

use classfile::{Class, Text};
use classpath::{ClassLibrary, Error, JdkImage, NEWEST_RELEASE, is_in_jdk_package};
use core_library::CORE_LIBRARY;
use javac::Jdk;

use crate::{PATCHES, find_embedded, merge::merge, patches_of};

const OLDEST_RELEASE: u16 = 17;
pub(crate) const SERVICES: &str = "META-INF/services/";

/// The files of a JDK's folder that its classes read.
pub(crate) const HOME_FILES: [&str; 3] = ["lib/tzdb.dat", "conf/security/java.security", "conf/logging.properties"];

/// The classes that stay the core library's if it has them, with their nested classes. A `*` stands for the rest of a name.
const TIED_TO_THE_VM: &[&str] = &[
    "java/lang/Object",
    "java/lang/Class",
    "java/lang/ClassValue",
    "java/lang/String",
    "java/lang/StringBuilder",
    "java/lang/StringBuffer",
    "java/lang/Throwable",
    "java/lang/NullPointerException",
    "java/lang/System",
    "java/lang/Runtime",
    "java/lang/Thread",
    "java/lang/ThreadLocal",
    "java/lang/InheritableThreadLocal",
    "java/lang/Math",
    "java/lang/StrictMath",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Float",
    "java/lang/Double",
    "java/lang/invoke/*",
    "java/lang/ref/*",
    "java/lang/reflect/*",
    "java/util/concurrent/atomic/AtomicBoolean",
    "java/util/concurrent/atomic/AtomicInteger",
    "java/util/concurrent/atomic/AtomicIntegerArray",
    "java/util/concurrent/atomic/AtomicLong",
    "java/util/concurrent/atomic/AtomicLongArray",
    "java/util/concurrent/atomic/AtomicReference",
    "java/util/concurrent/atomic/AtomicReferenceArray",
    "java/util/zip/Adler32",
    "java/util/zip/CRC32",
    "java/util/zip/CRC32C",
    "java/util/zip/Deflater",
    "java/util/zip/Inflater",
    "jdk/*",
    "sun/*",
];

pub(crate) fn is_tied_to_the_vm(class: &str) -> bool {
    let outermost = class.split('$').next().unwrap_or(class);
    let matches = |name: &&str| name.strip_suffix('*').map_or(outermost == *name, |start| class.starts_with(start));
    TIED_TO_THE_VM.iter().any(matches)
}

/// Why a JDK cannot give its classes.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// There is no JDK.
    #[error(transparent)]
    NoJdk(#[from] javac::Error),
    /// The JDK in this folder is too old or too new, or does not state its version.
    #[error(
        "{} is not a JDK from {OLDEST_RELEASE} to {NEWEST_RELEASE}. Set JAVA_HOME to one that is", .0.display()
    )]
    Version(PathBuf),
    /// Its run-time image cannot be read.
    #[error(transparent)]
    Image(#[from] Error),
}

/// The class library of an installed JDK, as the embedded VM runs it.
pub struct JdkLibrary {
    home: PathBuf,
    release: u16,
    pub(crate) image: JdkImage,
    /// Each service that a module provides, with its providers.
    services: OnceLock<Vec<(Text, Vec<Text>)>>,
}

impl JdkLibrary {
    /// That of the JDK that `JAVA_HOME` names, or else of the `java` on `PATH`.
    pub fn find() -> Result<Self, OpenError> {
        Self::open(Jdk::find()?.home())
    }

    /// That of the JDK or JRE in this folder.
    pub fn open(home: impl Into<PathBuf>) -> Result<Self, OpenError> {
        let home = home.into();
        let release = Jdk::at(&home).version().and_then(|version| u16::try_from(version).ok());
        let Some(release) = release.filter(|release| (OLDEST_RELEASE..=NEWEST_RELEASE).contains(release)) else {
            return Err(OpenError::Version(home));
        };
        Ok(Self { image: JdkImage::open(&home)?, home, release, services: OnceLock::new() })
    }

    /// The JDK's feature release, such as 17.
    pub fn release(&self) -> u16 {
        self.release
    }

    /// The classes that provide a service.
    pub(crate) fn providers(&self, service: &str) -> impl Iterator<Item = &Text> {
        let services = self.services.get_or_init(|| {
            let provided = |bytes: Vec<u8>| Class::parse(&bytes).ok()?.provided_services().ok();
            self.image.read_all("module-info.class").filter_map(provided).flatten().collect()
        });
        services.iter().filter(move |(name, _)| name == service).flat_map(|(_, providers)| providers)
    }

    fn class(&self, file: &str) -> classfile::Result<Option<Vec<u8>>> {
        let (mut jdk, patches) = (self.image.read(file), patches_of(PATCHES, file));
        let name = file.trim_end_matches(".class");
        let core = find_embedded(CORE_LIBRARY, file).filter(|_| jdk.is_none() || is_tied_to_the_vm(name));
        // Two anonymous classes of one name have nothing in common.
        if core.is_some() && name.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with('$') {
            jdk = None;
        }
        match (jdk, core, &patches[..]) {
            (jdk, None, []) => Ok(jdk),
            (None, Some(only), []) | (None, None, &[only]) => Ok(Some(only.to_vec())),
            (jdk, core, _) => {
                let parse = |bytes: Option<&[u8]>| bytes.map(Class::parse).transpose();
                let patches = patches.into_iter().map(Class::parse).collect::<Result<Vec<_>, _>>()?;
                merge(parse(jdk.as_deref())?, parse(core)?, &patches)?.map(Class::encode).transpose()
            }
        }
    }
}

impl ClassLibrary for JdkLibrary {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let failed = |source| Error { path: self.home.join(name), source };
        if HOME_FILES.contains(&name) {
            fs::read(self.home.join(name)).map(Some).map_err(failed)
        } else if let Some(service) = name.strip_prefix(SERVICES) {
            // The VM has no modules, so what those provide is listed as a jar would list it.
            let service = service.replace('.', "/");
            if !is_in_jdk_package(&service) {
                return Ok(None);
            }
            let lines: String = self.providers(&service).map(|provider| provider.dotted() + "\n").collect();
            Ok(Some(lines.into_bytes()).filter(|lines| !lines.is_empty()))
        } else if !is_in_jdk_package(name) {
            Ok(None)
        } else if name.ends_with(".class") {
            self.class(name).map_err(|error| failed(io::Error::other(error)))
        } else {
            Ok(self.image.read(name))
        }
    }
}
