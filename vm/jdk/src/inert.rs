//! The JDK's methods that have nothing to do on the embedded VM.
//!
//! They are known by name alone, since the parameters of such internals change from release to release.

use classfile::{Body, Class, Constant, Insn, Kind, MethodAccessFlags, Result, descriptor};

/// Stands for the names of all native methods. One of those that returns an array gives an empty one.
const NATIVES: &str = "native";

/// Each method of such a name returns at once, with zero, `false` or `null`.
const INERT: &[(&str, &[&str])] = &[
    // There is no archive of classes, no security manager, and no native library.
    ("jdk/internal/misc/CDS", &["<clinit>", "initializeFromArchive"]),
    ("jdk/internal/misc/VM", &["initialize", "initializeFromArchive", "isSetUID"]),
    ("java/lang/System", &["getSecurityManager", "console"]),
    ("jdk/internal/jimage/NativeImageBuffer", &["<clinit>", "getNativeMap"]),
    ("java/lang/Module", &["ensureNativeAccess", "implAddEnableNativeAccess"]),
    (
        "java/security/AccessController",
        &[
            "getStackAccessControlContext",
            "getInheritedAccessControlContext",
            "getProtectionDomain",
            "ensureMaterializedForStackWalk",
        ],
    ),
    // The system class loader has all the classes and resources.
    (
        "jdk/internal/loader/BootLoader",
        &["setBootLoaderUnnamedModule0", "getSystemPackageLocation", "hasClassPath", "loadLibrary", "findResource"],
    ),
    // These would start threads. A `HostFile` closes itself once it is forgotten.
    ("jdk/internal/ref/CleanerImpl", &["start"]),
    ("java/io/FileCleanable", &["register"]),
    ("sun/java2d/Disposer", &["<clinit>", "addRecord"]),
    // A guest may have no folder to cache images in.
    ("javax/imageio/ImageIO", &["hasCachePermission"]),
    // A direct buffer is on the heap, which limits and collects it.
    ("java/nio/Bits", &["reserveMemory", "unreserveMemory"]),
    ("sun/misc/Unsafe", &["beforeMemoryAccess", "invokeCleaner"]),
    // It would make its channel uninterruptible, which a `HostChannel` always is.
    ("jdk/internal/jimage/BasicImageReader$2", &["run"]),
    // There is no network.
    ("java/net/InetAddress", &["isIPv6Supported"]),
    ("java/net/InetAddressImplFactory", &["isIPv6Supported"]),
    ("java/net/NetworkInterface", &["getAll"]),
    // The VM keeps few of the figures that `java.lang.management` has, and knows of no other process.
    ("sun/management/VMManagementImpl", &[NATIVES]),
    ("sun/management/MemoryImpl", &[NATIVES]),
    ("sun/management/ThreadImpl", &[NATIVES, "findDeadlockedThreads0", "findMonitorDeadlockedThreads0"]),
    ("java/lang/ProcessHandleImpl", &[NATIVES]),
    // Only HotSpot has a use for these.
    ("java/io/FileDescriptor", &["getAppend"]),
    ("sun/nio/ch/IOUtil", &["iovMax", "writevMax"]),
    ("sun/nio/ch/NativeThread", &["<clinit>"]),
    ("java/lang/Shutdown", &["beforeHalt", "logRuntimeExit"]),
    ("java/lang/StringUTF16", &["isBigEndian"]),
    ("java/lang/Thread", &["blockedOn", "findScopedValueBindings", "ensureMaterializedForStackWalk"]),
    // The patches of these classes need nothing that the JDK sets up in them.
    ("java/io/ObjectStreamClass$RecordSupport", &["<clinit>"]),
    ("java/lang/Class$Atomic", &["<clinit>"]),
    ("java/lang/ProcessImpl", &["<clinit>"]),
    ("jdk/internal/reflect/ConstantPool", &["<clinit>"]),
    ("sun/nio/fs/DefaultFileSystemProvider", &["<clinit>"]),
    ("sun/security/provider/SeedGenerator", &["<clinit>"]),
];

pub(crate) fn inert_methods(class: &str) -> &'static [&'static str] {
    INERT.iter().find(|entry| entry.0 == class).map_or(&[], |entry| entry.1)
}

/// Empties the inert methods of one of the JDK's classes.
pub(crate) fn empty_inert_methods(mut class: Class) -> Result<Class> {
    let names = inert_methods(&class.name);
    for method in &mut class.methods {
        let is_named = names.contains(&&*method.name);
        if !(is_named || names.contains(&NATIVES) && method.access.contains(MethodAccessFlags::NATIVE)) {
            continue;
        }
        let type_ = descriptor::result(&method.descriptor);
        let result = Kind::of(type_);
        let mut body = Body { max_locals: method.argument_slots(), max_stack: 2, ..Body::default() };
        if type_.starts_with('[') && !is_named {
            body.extend([Insn::int(0), Insn::NewArray(type_.into(), 1)]);
        } else {
            body.extend(result.map(|kind| Insn::Const(Constant::zero(kind))));
        }
        body.extend([Insn::Return(result)]);
        method.access -= MethodAccessFlags::NATIVE;
        method.attributes.retain(|attribute| attribute.name != "Code");
        method.set_body(&class.name, &mut class.pool, &body)?;
    }
    Ok(class)
}
