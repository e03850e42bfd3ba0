//! A quick look at every class of the input, to find the few that have to do with serial threads.
//!
//! Only hashes of names are kept, so a jar of any size takes little memory. A collision merely adds a class to look at.

use std::hash::BuildHasher;

use analyzer::{Diagnostic, RUNNABLE, STACK_READERS, Stamp};
use classfile::{NEWEST_VERSION, Outline};
use classpath::{ClassPath, VERSIONS, release_of};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use strategies::{CLOCK, COMPUTATION, GENERATOR};

use crate::{
    archive::{Archive, MAX_CLASS_SIZE, Reader},
    view::read_class,
};

const ANNOTATIONS: &str = "Lorg/serialthreads/";

fn hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

/// An entry of one of the input's archives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub archive: usize,
    pub entry: usize,
}

/// A class file of the input.
pub(crate) struct Found {
    pub location: Location,
    pub name: String,
    /// The folder above its package, without the part that names a release.
    pub root: String,
    /// The Java release from which a multi-release jar uses it, or 0.
    pub release: u16,
    pub is_stamped: bool,
    /// Whether it has, or may inherit or call, a method that is not plain.
    pub is_involved: bool,
    /// Whether it may read the stack, or uses a class that may.
    pub is_near_stack_reader: bool,
    /// The class file, if it is sure to be needed.
    pub bytes: Option<Vec<u8>>,
    links: Links,
}

#[derive(Default)]
struct Links {
    has_roles: bool,
    supertypes: Vec<u64>,
    uses: Vec<u64>,
}

impl Links {
    fn of(outline: &Outline<'_>, mut note: impl FnMut(u64, &str)) -> Self {
        let mut keep = |name: std::borrow::Cow<'_, str>| {
            let hash = (!name.starts_with("java/") && !name.starts_with('[')).then(|| hash(&name))?;
            note(hash, &name);
            Some(hash)
        };
        Self {
            has_roles: outline.has_text_starting(ANNOTATIONS) || outline.has_text_starting(Stamp::ATTRIBUTE),
            supertypes: outline.supertypes().filter_map(&mut keep).collect(),
            uses: outline.used_classes().filter_map(&mut keep).collect(),
        }
    }
}

/// The class that an entry's name stands for within its own root, if it is a class file's.
fn class_stem(entry: &str) -> Option<&str> {
    // macOS keeps a file's metadata in a twin with this prefix.
    let is_metadata = entry.rsplit('/').next().is_some_and(|file| file.starts_with("._"));
    entry.strip_suffix(".class").filter(|stem| !is_metadata && !stem.ends_with("module-info"))
}

/// Splits the path of a file that is looked for as `name` into the folder above its package, and the folder for a
/// release between the two.
pub(crate) fn split_root<'a>(entry: &'a str, name: &str) -> Option<(&'a str, Option<&'a str>)> {
    let root = entry.strip_suffix(name).filter(|root| root.is_empty() || root.ends_with('/'))?;
    let versioned = root.split_once(VERSIONS).map(|(root, rest)| (root, rest.trim_end_matches('/')));
    Some(
        versioned
            .filter(|(_, folder)| !folder.contains('/'))
            .map_or((root, None), |(root, folder)| (root, Some(folder))),
    )
}

/// What a run of entries has shown.
#[derive(Default)]
struct Batch {
    found: Vec<Found>,
    /// The classes that they use and that may be on the class path.
    foreign: FxHashMap<u64, String>,
    errors: Vec<Diagnostic>,
}

pub(crate) struct Surveyor<'a> {
    pub archives: &'a [Archive],
    pub class_path: &'a ClassPath,
    pub is_excluded: &'a (dyn Fn(&str) -> bool + Sync),
    /// Whether to pass over each file that the JVM would not load as it is named, and could not if it is damaged.
    pub is_class_path: bool,
}

impl Surveyor<'_> {
    /// Every class of the input, in order.
    pub fn survey(&self) -> Result<Vec<Found>, Vec<Diagnostic>> {
        const BATCH_SIZE: usize = 32;
        let stems = self.archives.iter().flat_map(|archive| &archive.names).filter_map(|name| class_stem(name));
        let own: FxHashSet<_> = stems.filter(|_| !self.class_path.is_empty()).map(hash).collect();
        let mut all = Batch::default();
        for (number, archive) in self.archives.iter().enumerate() {
            let entries: Vec<_> =
                (0..archive.names.len()).filter(|&entry| class_stem(&archive.names[entry]).is_some()).collect();
            let batches = entries.par_chunks(BATCH_SIZE).map_init(
                || archive.reader(),
                |reader, entries| {
                    let mut batch = Batch::default();
                    for &entry in entries {
                        let looked = self.look(reader, Location { archive: number, entry }, &own, &mut batch);
                        batch.errors.extend(looked.err());
                    }
                    batch
                },
            );
            for batch in batches.collect::<Vec<_>>() {
                all.found.extend(batch.found);
                all.foreign.extend(batch.foreign);
                all.errors.extend(batch.errors);
            }
        }
        if !all.errors.is_empty() {
            return Err(all.errors);
        }
        let carriers = self.carriers(&all.found, all.foreign);
        let readers: FxHashSet<_> =
            all.found.iter().filter(|found| found.is_near_stack_reader).map(|found| hash(&found.name)).collect();
        for found in &mut all.found {
            let Links { has_roles, uses, .. } = std::mem::take(&mut found.links);
            found.is_involved = has_roles || uses.iter().any(|used| carriers.contains(used));
            found.is_near_stack_reader |= uses.iter().any(|used| readers.contains(used));
        }
        Ok(all.found)
    }

    fn look(
        &self,
        reader: &mut Reader<'_>,
        location: Location,
        own: &FxHashSet<u64>,
        batch: &mut Batch,
    ) -> Result<(), Diagnostic> {
        let archive = &self.archives[location.archive];
        let stem = class_stem(&archive.names[location.entry]).unwrap_or_default();
        let bytes = match reader.read(location.entry, MAX_CLASS_SIZE) {
            Err(_) if self.is_class_path => return Ok(()),
            read => read?,
        };
        let outline = match Outline::parse(&bytes) {
            Ok(outline) => outline,
            Err(_) if (self.is_excluded)(stem) || is_newer_and_unrelated(&bytes) => return Ok(()),
            Err(_) if self.is_class_path && !mentions_api(&bytes) => return Ok(()),
            Err(error) => {
                let cure = "compile it again, or leave it alone with --exclude";
                let diagnostic = Diagnostic::in_file(archive.place(location.entry), error, cure);
                return Err(Diagnostic { class: Some(stem.into()), ..diagnostic });
            }
        };
        let links = Links::of(&outline, |hash, name| {
            if !self.class_path.is_empty() && !own.contains(&hash) {
                batch.foreign.entry(hash).or_insert_with(|| name.into());
            }
        });
        let name = outline.name().into_owned();
        if self.is_class_path && name != stem {
            return Ok(());
        }
        let Some((root, release)) = split_root(stem, &name) else {
            if !links.has_roles || (self.is_excluded)(stem) || (self.is_excluded)(&name) {
                return Ok(());
            }
            let cause =
                format!("it holds the class {}, which no JVM would look for under this name", name.replace('/', "."));
            let cure = format!(
                "give it the path {name}.class, with forward slashes, and name the folder above its package as the input"
            );
            return Err(Diagnostic::in_file(archive.place(location.entry), cause, cure));
        };
        let Some(release) = release.map_or(Some(0), release_of) else { return Ok(()) };
        let is_stamped = links.has_roles && outline.has_text_starting(Stamp::ATTRIBUTE);
        let is_near_stack_reader = STACK_READERS.iter().any(|name| outline.has_text_starting(name));
        let bytes = links.has_roles.then_some(bytes);
        batch.found.push(Found {
            location,
            name,
            root: root.into(),
            release,
            is_stamped,
            is_involved: false,
            is_near_stack_reader,
            bytes,
            links,
        });
        Ok(())
    }

    /// The classes that may have or inherit a method that is not plain.
    fn carriers(&self, found: &[Found], mut foreign: FxHashMap<u64, String>) -> FxHashSet<u64> {
        let mut libraries = Vec::new();
        let mut seen: FxHashSet<_> = found.iter().map(|found| hash(&found.name)).collect();
        loop {
            let wanted: Vec<_> = foreign.drain().filter(|(hash, _)| seen.insert(*hash)).collect();
            if wanted.is_empty() {
                break;
            }
            // A library class that cannot be read is reported if it turns out to matter.
            let look = |(own, name): (u64, String)| {
                let bytes = read_class(self.class_path, &name).ok()??;
                let outline = Outline::parse(&bytes).ok()?;
                let supertypes: Vec<_> = outline.supertypes().map(|name| (hash(&name), name.into_owned())).collect();
                Some((own, Links::of(&outline, |_, _| {}), supertypes))
            };
            for (own, links, supertypes) in wanted.into_par_iter().filter_map(look).collect::<Vec<_>>() {
                foreign.extend(supertypes);
                libraries.push((own, links));
            }
        }

        let mut pending = [RUNNABLE, GENERATOR, CLOCK, COMPUTATION, "org/serialthreads/context/ITransformedRunnable"]
            .map(hash)
            .to_vec();
        let mut subtypes = FxHashMap::<_, Vec<_>>::default();
        let inputs = found.iter().map(|found| (hash(&found.name), &found.links));
        for (own, links) in inputs.chain(libraries.iter().map(|(own, links)| (*own, links))) {
            pending.extend(links.has_roles.then_some(own));
            links.supertypes.iter().for_each(|&supertype| subtypes.entry(supertype).or_default().push(own));
        }
        let mut carriers = FxHashSet::default();
        while let Some(carrier) = pending.pop() {
            carriers.insert(carrier);
            pending.extend(subtypes.remove(&carrier).unwrap_or_default());
        }
        carriers
    }
}

/// A future class version may have constants that cannot be read today. That is harmless if it ignores serial threads.
fn is_newer_and_unrelated(bytes: &[u8]) -> bool {
    matches!(bytes, [0xCA, 0xFE, 0xBA, 0xBE, _, _, high, low, ..] if u16::from_be_bytes([*high, *low]) > NEWEST_VERSION)
        && !mentions_api(bytes)
}

fn mentions_api(bytes: &[u8]) -> bool {
    let api = &ANNOTATIONS.as_bytes()[1..];
    bytes.windows(api.len()).any(|window| window == api)
}
