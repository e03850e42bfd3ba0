//! Fits an installed JDK's class library to the embedded VM, and finds out what a guest needs of it.
//!
//! A class is the JDK's, with two exceptions. One that is tied to the VM, such as `String`, is the core library's, and
//! gains the methods that only the JDK's has. One that has a *patch* gets the members of that: see `merge.rs`.
//! `inert.rs` lists the methods that are emptied.

mod bundle;
mod by_name;
mod classes;
mod inert;
mod library;
mod merge;
mod needs;
mod reach;

pub use bundle::bundle;
use javac::Embedded;
pub use library::{JdkLibrary, OpenError};
pub use needs::Needs;
pub use reach::{Gap, gaps};

/// The compiled patches, each under the name of its class file followed by its topic.
#[doc(hidden)]
pub static PATCHES: Embedded = include!(concat!(env!("OUT_DIR"), "/patches.rs"));

fn find_embedded(files: Embedded, name: &str) -> Option<&'static [u8]> {
    files.binary_search_by_key(&name, |file| file.0).ok().map(|index| files[index].1)
}

/// The patches of a class file.
fn patches_of(patches: Embedded, file: &str) -> Vec<&'static [u8]> {
    let from = &patches[patches.partition_point(|patch| patch.0 < file)..];
    from.iter().take_while(|patch| patch.0.starts_with(file)).map(|patch| patch.1).collect()
}
