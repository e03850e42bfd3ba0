//! Chooses the files of a JDK's library that a host embeds.

use std::{
    collections::{BTreeMap, BTreeSet},
    error::Error,
};

use classfile::{Class, Member, MethodAccessFlags, descriptor};
use classpath::{ClassLibrary, ClassPath};
use core_library::CORE_LIBRARY;
use globset::GlobBuilder;

use crate::{
    JdkLibrary, PATCHES,
    by_name::lists_members,
    classes::is_runtime,
    library::{HOME_FILES, SERVICES, is_tied_to_the_vm},
    needs::is_rare_charset,
    reach::Reach,
};

/// Classes that work out the names of other files, each with a pattern for those.
const COMPANIONS: &[(&str, &str)] = &[
    ("java/net/URL", "sun/net/www/protocol/{http,https,ftp,mailto}/Handler.class"),
    ("java/net/InetAddress", "java/net/Inet4AddressImpl.class"),
    ("java/util/prefs/Preferences", "jdk/internal/util/MemoryPreferences.class"),
    ("java/time/zone/TzdbZoneRulesProvider", "lib/tzdb.dat"),
    ("sun/util/calendar/ZoneInfoFile", "lib/tzdb.dat"),
    ("java/security/Security", "conf/security/java.security"),
    ("java/util/logging/LogManager", "conf/logging.properties"),
    (
        "java/util/logging/LogManager",
        "{java/util/logging/{Console,File}Handler,sun/util/logging/resources/logging}.class",
    ),
    ("jdk/internal/icu/impl/ICUBinary", "jdk/internal/icu/impl/data/*"),
    // A style sheet is compiled to calls of these.
    (
        "com/sun/org/apache/xalan/internal/xsltc/compiler/XSLTC",
        "com/sun/org/apache/xalan/internal/xsltc/{dom,runtime}/*",
    ),
    ("sun/nio/cs/StandardCharsets", "sun/nio/cs/{ISO_8859_,MS125,IBM,KOI8,UTF_}*"),
    ("sun/text/RuleBasedBreakIterator", "sun/text/resources/{Word,Line,Sentence}BreakIteratorData"),
    (
        "sun/util/resources/LocaleData",
        "sun/{text,util}/resources/{,cldr/}{FormatData,CalendarData,CurrencyNames,LocaleNames,TimeZoneNames,\
         CollationData,JavaTimeSupplementary,BreakIteratorInfo,BreakIteratorResources}{,_en,_en_US}.class",
    ),
];

/// The files of the library that the classes of `guest` may reach, by name.
///
/// Each of `further` is a pattern for classes to add with all that they may reach, such as `java.util.TreeMap`.
pub fn bundle(
    guest: &ClassPath,
    library: &JdkLibrary,
    further: &[String],
) -> Result<BTreeMap<String, Vec<u8>>, Box<dyn Error>> {
    let mut reach = Reach::new(guest, Some(library));
    reach.add_guest(|class| !class.starts_with("org/serialthreads/agent/"));
    add_what_the_vm_uses(&mut reach)?;

    let names: Vec<_> = library
        .image
        .names()
        .chain(HOME_FILES.iter().chain(PATCHES.iter().map(|patch| &patch.0)).map(|&name| name.into()))
        .collect();
    let mut files = BTreeSet::new();
    let mut add = |reach: &mut Reach<'_>, pattern: &str| -> Result<bool, globset::Error> {
        let glob = GlobBuilder::new(pattern).empty_alternates(true).build()?.compile_matcher();
        let matching: Vec<_> = names.iter().filter(|name| glob.is_match(name)).collect();
        for &name in &matching {
            match name.strip_suffix(".class") {
                Some(class) => reach.add_class(class, |method| !method.access.contains(MethodAccessFlags::PRIVATE)),
                None => _ = files.insert(name.clone()),
            }
        }
        Ok(!matching.is_empty())
    };
    for pattern in further {
        if !add(&mut reach, &format!("{}.class", pattern.replace('.', "/")))? {
            return Err(format!("the JDK has no class that matches {pattern}").into());
        }
    }
    let of_guest: Vec<_> = reach.classes.loaded.values().flatten().filter(|class| class.is_guest).cloned().collect();
    let of_guest = || of_guest.iter().map(|class| &class.file).filter(|class| !is_runtime(&class.name));
    if of_guest().flat_map(|class| class.pool.strings()).any(|text| is_unusual_charset(&text)) {
        add(&mut reach, "sun/nio/cs/*")?;
    }
    let mut waiting = COMPANIONS.to_vec();
    loop {
        reach.finish();
        let size = reach.size();
        let due: Vec<_> = waiting.extract_if(.., |(class, _)| reach.classes.loaded.contains_key(*class)).collect();
        for (_, pattern) in due {
            add(&mut reach, pattern)?;
        }
        reach.add_serial_hooks();
        for class in std::mem::take(&mut reach.unguessed) {
            reach.add_named_by(&class.file);
        }
        if reach.size() == size {
            break;
        }
    }

    if of_guest().flat_map(|class| class.pool.methods()).any(|method| lists_members(&method)) {
        reach.add_declared_types();
    }

    // A class that could not be read is tried again below, which then reports why.
    let classes = reach.classes.loaded.iter().filter(|(_, class)| class.as_ref().is_none_or(|class| !class.is_guest));
    let classes = classes.map(|(name, _)| name);
    let packages: BTreeSet<_> = classes.clone().map(|class| descriptor::package(class)).collect();
    // A class finds its resources beside itself.
    files.extend(
        names.iter().filter(|name| !name.ends_with(".class") && packages.contains(descriptor::package(name))).cloned(),
    );
    files.extend(classes.map(|class| format!("{class}.class")));
    files.extend(reach.services.iter().map(|service| format!("{SERVICES}{}", service.dotted())));
    let read = |name: String| library.read(&name).map(|bytes| Some((name, bytes?))).transpose();
    Ok(files.into_iter().filter_map(read).collect::<Result<_, _>>()?)
}

/// Whether the text may name a charset that is not among the companions.
fn is_unusual_charset(text: &str) -> bool {
    let usual = ["iso-8859", "iso8859", "windows-125", "cp125", "koi8", "utf"];
    is_rare_charset(text) && !usual.iter().any(|start| text.to_ascii_lowercase().starts_with(start))
}

/// The VM makes instances of its own classes and of exceptions, and generates calls of their methods. A host calls the
/// methods of common interfaces on what a guest gives it.
fn add_what_the_vm_uses(reach: &mut Reach<'_>) -> classfile::Result<()> {
    reach.add_class("java/lang/invoke/Bootstrapping", |_| true);
    for (_, bytes) in CORE_LIBRARY {
        let class = Class::parse(bytes)?;
        let name = class.name.as_str();
        if name.ends_with("Exception") || name.ends_with("Error") {
            reach.add_class(name, |_| false);
        } else if is_tied_to_the_vm(name) || name.starts_with("java/lang/") || name == "java/util/Objects" {
            reach.add_class(name, |method| class.method(&method.name, &method.descriptor).is_some());
        }
        if class.is_interface() && descriptor::package(name) == "java/util" {
            for method in class.methods.iter().filter(|method| !method.is_static()) {
                reach.call(&Member::new(name, &method.name, &method.descriptor), true);
            }
        }
    }
    Ok(())
}
