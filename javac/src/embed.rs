use std::{
    fmt::Display,
    fs,
    path::{self, Path, PathBuf},
    process,
};

use walkdir::WalkDir;

use crate::Error;

/// Every file under `folder`, as its `/`-separated relative name and its path, sorted by name.
pub fn files_under(folder: &Path) -> Result<Vec<(String, PathBuf)>, Error> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true) {
        let entry = entry.map_err(|error| Error::at(folder)(error.into()))?;
        if entry.file_type().is_file() {
            let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            files.push((relative.to_string_lossy().replace(path::MAIN_SEPARATOR, "/"), entry.into_path()));
        }
    }
    files.sort();
    Ok(files)
}

/// Writes `folder.rs` beside `folder`: an expression of type [`Embedded`](crate::Embedded) with all its files.
///
/// After `embed(&javac.compile_in_build("classes")?)`, the crate says
/// `include!(concat!(env!("OUT_DIR"), "/classes.rs"))`.
pub fn embed(folder: &Path) -> Result<(), Error> {
    let mut source = String::from("&[\n");
    for (name, path) in files_under(folder)? {
        source += &format!("    ({name:?}, include_bytes!({path:?})),\n");
    }
    let target = folder.with_extension("rs");
    fs::write(&target, source + "]\n").map_err(Error::at(target))
}

/// Runs the body of a build script, and ends it with a plain message if that fails.
pub fn build_script<E: Display>(body: impl FnOnce() -> Result<(), E>) {
    if let Err(error) = body() {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
        process::exit(1);
    }
}
