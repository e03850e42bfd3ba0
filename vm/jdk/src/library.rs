//! Where each file of the library comes from.

use std::{fs, io, path::PathBuf, sync::OnceLock};

use classfile::{Class, Text};
use classpath::{ClassLibrary, Error, JdkImage, NEWEST_RELEASE, is_in_jdk_package};
use core_library::CORE_LIBRARY;
use javac::Jdk;

use crate::{
    PATCHES, find_embedded,
    inert::{empty_inert_methods, inert_methods},
    merge::merge,
    patches_of,
};

const OLDEST_RELEASE: u16 = 17;
pub(crate) const SERVICES: &str = "META-INF/services/";

/// The files of a JDK's folder that its classes read.
pub(crate) const HOME_FILES: [&str; 3] = ["lib/tzdb.dat", SECURITY_SETTINGS, "conf/logging.properties"];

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
    "java/lang/reflect/AccessibleObject",
    "java/lang/reflect/Array",
    "java/lang/reflect/Constructor",
    "java/lang/reflect/Executable",
    "java/lang/reflect/Field",
    "java/lang/reflect/Method",
    "java/lang/reflect/Proxy",
    "java/lang/reflect/RecordComponent",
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

/// What cannot work without a network, a display or native code. It would be a quarter of what a host embeds.
const LEFT_OUT: &[&str] = &[
    "com/sun/java/swing/",
    "com/sun/jmx/remote/internal/",
    "com/sun/jmx/remote/protocol/",
    "com/sun/jndi/",
    "com/sun/management/internal/",
    "com/sun/security/sasl/",
    "javax/swing/plaf/",
    "jdk/management/jfr/",
    "org/jcp/",
    "sun/awt/X11",
    "sun/font/",
    "sun/java2d/opengl/",
    "sun/java2d/xr/",
    "sun/net/www/protocol/ftp/FtpURLConnection",
    "sun/net/www/protocol/http/HttpURLConnection",
    "sun/net/www/protocol/https/HttpsURLConnectionImpl",
    "sun/print/",
    "sun/rmi/",
    "sun/security/jgss/",
    "sun/security/krb5/",
    "sun/security/pkcs11/",
    "sun/security/provider/certpath/ldap/",
    "sun/security/smartcardio/",
    "sun/security/ssl/",
];

/// The security providers that remain.
const PROVIDERS: [&str; 4] = ["SUN", "SunRsaSign", "SunEC", "SunJCE"];
const SECURITY_SETTINGS: &str = "conf/security/java.security";

fn is_left_out(name: &str) -> bool {
    LEFT_OUT.iter().any(|start| name.starts_with(start))
}

fn with_remaining_providers(settings: &[u8]) -> Vec<u8> {
    let others =
        settings.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"security.provider."));
    let providers: String =
        (1..).zip(PROVIDERS).map(|(rank, name)| format!("security.provider.{rank}={name}\n")).collect();
    providers.bytes().chain(others.flatten().copied()).collect()
}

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
        services
            .iter()
            .filter(move |(name, _)| name == service)
            .flat_map(|(_, providers)| providers)
            .filter(|name| !is_left_out(name))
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
            (jdk, None, []) if inert_methods(name).is_empty() => Ok(jdk),
            (None, Some(only), []) | (None, None, &[only]) => Ok(Some(only.to_vec())),
            (jdk, core, _) => {
                let parse = |bytes: Option<&[u8]>| bytes.map(Class::parse).transpose();
                let jdk = parse(jdk.as_deref())?.map(empty_inert_methods).transpose()?;
                let patches = patches.into_iter().map(Class::parse).collect::<Result<Vec<_>, _>>()?;
                merge(jdk, parse(core)?, &patches)?.map(Class::encode).transpose()
            }
        }
    }
}

// SAFETY: the classes that are tied to the VM are taken from the core library.
#[expect(unsafe_code)]
unsafe impl ClassLibrary for JdkLibrary {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let failed = |source| Error { path: self.home.join(name), source };
        if HOME_FILES.contains(&name) {
            let content = fs::read(self.home.join(name)).map_err(failed)?;
            Ok(Some(if name == SECURITY_SETTINGS { with_remaining_providers(&content) } else { content }))
        } else if let Some(service) = name.strip_prefix(SERVICES) {
            // The VM has no modules, so what those provide is listed as a jar would list it.
            let service = service.replace('.', "/");
            if !is_in_jdk_package(&service) {
                return Ok(None);
            }
            let lines: String = self.providers(&service).map(|provider| provider.dotted() + "\n").collect();
            Ok(Some(lines.into_bytes()).filter(|lines| !lines.is_empty()))
        } else if !is_in_jdk_package(name) || is_left_out(name) {
            Ok(None)
        } else if name.ends_with(".class") {
            self.class(name).map_err(|error| failed(io::Error::other(error)))
        } else {
            Ok(self.image.read(name))
        }
    }
}
