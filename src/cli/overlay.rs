//! The other half of `org.serialthreads.agent.Overlay`, which rewrites at load time.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, Cursor, Write},
    path::{MAIN_SEPARATOR, Path},
    process::ExitCode,
};

use clap::Args;
use tickweave::{Archive, Diagnostic, Refusal, classfile::Outline};
use walkdir::WalkDir;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{Status, options::StrategyOptions};

/// Reads lines `input PATH` and `library PATH`, and writes a jar of the classes that change
#[derive(Args)]
pub struct Overlay {
    #[command(flatten)]
    strategy: StrategyOptions,
    /// Rewrites only the classes whose names start like this
    #[arg(long)]
    prefix: Vec<String>,
    /// Leaves matching classes unchanged and unchecked
    #[arg(long)]
    exclude: Vec<String>,
    /// The JVM's release, for multi-release jars
    #[arg(long)]
    release: u16,
}

impl Overlay {
    pub fn run(self) -> Status {
        let request = io::read_to_string(io::stdin())?;
        let paths = |kind| request.lines().filter_map(move |line| line.strip_prefix(kind)).map(Path::new);
        let prefixes: Vec<_> = self.prefix.iter().map(|prefix| prefix.replace('.', "/")).collect();
        let is_wanted = |name: &str| prefixes.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix));

        // A class path holds classes that are never loaded. So a refused class is set aside with its diagnostics, to
        // stop the program only if it is loaded, and so is each class that cannot do without it.
        let mut refused = BTreeMap::<String, BTreeSet<Diagnostic>>::new();
        let mut changes = loop {
            let archives = paths("input ").map(open).collect::<Result<_, _>>().map_err(Refusal::from)?;
            let rewriter = self.strategy.rewriter().class_path(paths("library ")).exclude(&self.exclude);
            let result =
                rewriter.exclude_if(|name| !is_wanted(name) || refused.contains_key(name)).changes_in(archives);
            match result {
                Ok(outcome) => break outcome.changes,
                Err(refusal) => set_aside(refusal, &mut refused)?,
            }
        };

        changes.retain(|change| change.release <= self.release);
        changes.sort_by_key(|change| change.release);
        let classes = changes.into_iter().map(|change| (format!("{}.class", change.class), change.bytes));
        let refusals = refused.into_iter().map(|(class, diagnostics)| {
            (format!("{class}.refused"), Refusal(diagnostics.into_iter().collect()).to_string().into_bytes())
        });
        let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in classes.chain(refusals).collect::<BTreeMap<_, _>>() {
            jar.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
            jar.write_all(&bytes)?;
        }
        io::stdout().write_all(jar.finish()?.get_ref())?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Of a folder, which may be a whole project, takes just the class files that the JVM would find there.
fn open(path: &Path) -> Result<Archive, Diagnostic> {
    if !path.is_dir() {
        return Archive::open(path);
    }
    let entries = WalkDir::new(path).follow_links(true).into_iter();
    let packages =
        entries.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'));
    let classes = packages.flatten().filter_map(|entry| {
        let name = entry.path().strip_prefix(path).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/");
        let class = name.strip_suffix(".class")?;
        let bytes = fs::read(entry.path()).ok()?;
        let counts = match Outline::parse(&bytes) {
            Ok(outline) => outline.name() == class,
            // A damaged file is the JVM's to report, unless it would have had to be rewritten.
            Err(_) => String::from_utf8_lossy(&bytes).contains("org/serialthreads/"),
        };
        counts.then(|| (name, bytes.into()))
    });
    Ok(Archive::of(path.display().to_string(), classes.collect()))
}

/// Gives the refusal back if it is not about classes, or only about those that are already set aside.
fn set_aside(refusal: Refusal, refused: &mut BTreeMap<String, BTreeSet<Diagnostic>>) -> Result<(), Refusal> {
    let before = refused.clone();
    for diagnostic in refusal.0.iter().filter(|diagnostic| !diagnostic.subject.is_empty()) {
        let diagnostics = refused.entry(class_of(diagnostic)).or_default();
        let mentioned = before.iter().filter(|(class, _)| diagnostic.cause.contains(&class.replace('/', ".")));
        let causes: Vec<_> = mentioned.flat_map(|(_, earlier)| earlier).collect();
        // "It is excluded" would mislead: the cure is to mend the class that was refused first.
        diagnostics.extend(if causes.is_empty() { vec![diagnostic] } else { causes }.into_iter().cloned());
    }
    if refused.len() > before.len() { Ok(()) } else { Err(refusal) }
}

/// The subject is a class or one of its methods, and the file is in that class's package.
fn class_of(diagnostic: &Diagnostic) -> String {
    let depth = diagnostic.file.split('/').count();
    diagnostic.subject.split('.').take(depth).collect::<Vec<_>>().join("/")
}
