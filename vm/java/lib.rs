//! The class library of the embedded VM. It is a crate of its own, so that the rewriter can have it without the VM.

/// Its class files, sorted by name.
pub static CORE_LIBRARY: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/core.rs"));

/// Where the build has left them, for tests.
#[doc(hidden)]
pub const FOLDER: &str = concat!(env!("OUT_DIR"), "/core");

/// The native methods with which a JDK's classes set up HotSpot. Here they do nothing.
pub const SETUP_NATIVES: [&str; 4] = ["registerNatives", "init", "initIDs", "initNative"];
