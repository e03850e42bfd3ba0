//! Runs the same classes on HotSpot and on the embedded VM, and compares what they print.
//!
//! The library follows JDK 25. Tests that need one, in `JAVA_HOME` or `TICKWEAVE_TEST_JDKS`, are ignored without it.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsStr,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use classfile::{Class, ClassAccessFlags};
use javac::{Javac, Jdk};
use libtest_mimic::{Arguments, Failed, Trial};
use tempfile::TempDir;
use vm::Vm;

const LIBRARY: &str = core_library::FOLDER;
const REFERENCE_VERSION: u32 = 25;

fn main() {
    let others = env::var_os("TICKWEAVE_TEST_JDKS").unwrap_or_default();
    let default = Jdk::find().expect("the build needed a JDK too");
    let mut installed = env::split_paths(&others).map(Jdk::at).chain([default.clone()]);
    let reference = installed.find(|jdk| jdk.version() == Some(REFERENCE_VERSION));
    let lacks_reference = reference.is_none();
    let jdk = reference.unwrap_or(default);

    let mut trials = vec![Trial::test("the_manual_lists_every_class", the_manual_lists_every_class)];
    for (name, source) in javac::files_under(&here("programs")).unwrap() {
        let ignored = lacks_reference && fs::read_to_string(&source).unwrap().starts_with("// java 25");
        let (name, jdk) = (name.trim_end_matches(".java").to_owned(), jdk.clone());
        trials.push(Trial::test(name.clone(), move || compare(&jdk, &source, &[name])).with_ignored_flag(ignored));
    }
    trials.push(Trial::test("every_method", move || every_method(&jdk)).with_ignored_flag(lacks_reference));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library").join(path)
}

/// Checks the declarations against the JDK's, and calls each method with sample arguments.
fn every_method(jdk: &Jdk) -> Result<(), Failed> {
    let (survey, sources) = (TempDir::new()?, TempDir::new()?);
    Javac::new().jdk(jdk).source(here("sweep")).compile(survey.path())?;
    let exceptions = here("sweep/exceptions.txt");
    let disagreements = java(jdk, survey.path(), ["Survey".as_ref(), LIBRARY.as_ref(), sources.path(), &exceptions])?;
    assert_eq!(disagreements, "");
    let programs = javac::files_under(sources.path())?;
    let programs: Vec<_> = programs.iter().map(|(name, _)| name.trim_end_matches(".java").to_owned()).collect();
    assert!(programs.len() > 200);
    for helper in ["Samples.java", "Trial.java"] {
        fs::copy(here("sweep").join(helper), sources.path().join(helper))?;
    }
    compare(jdk, sources.path(), &programs)
}

fn compare(jdk: &Jdk, sources: &Path, programs: &[String]) -> Result<(), Failed> {
    let folder = TempDir::new()?;
    let folder = folder.path();
    Javac::new().jdk(jdk).source(sources).source(here("sweep/Recorder.java")).compile(folder)?;
    java(jdk, folder, ["Recorder".as_ref(), folder].into_iter().chain(programs.iter().map(Path::new)))?;
    let mut report = String::new();
    for program in programs {
        let printed = folder.join("embedded.txt");
        if let Err(error) =
            Vm::builder().class_path(folder).stdout(File::create(&printed)?).build()?.run_main(program, &[])
        {
            report += &format!("{program}: {error}\n");
        }
        let (expected, actual) =
            (fs::read_to_string(folder.join(format!("{program}.txt")))?, fs::read_to_string(printed)?);
        assert!(!expected.is_empty(), "{program} prints nothing");
        let mut differences: Vec<_> = expected.lines().zip(actual.lines()).collect();
        differences.retain(|(expected, actual)| expected != actual && !expected.ends_with(" -> invalid"));
        // The first word names the subject, and one example of each is enough.
        differences.dedup_by_key(|(line, _)| line.split(' ').next());
        for (expected, actual) in differences.iter().take(20) {
            report += &format!("HotSpot:  {expected}\nembedded: {actual}\n");
        }
        if expected.lines().count() != actual.lines().count() {
            report += &format!("{program} prints a different number of lines\n");
        }
    }
    if report.is_empty() { Ok(()) } else { Err(report.into()) }
}

fn java(
    jdk: &Jdk,
    class_path: &Path,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<String, Failed> {
    let options =
        ["-XX:-OmitStackTraceInFastThrow", "-Duser.language=en", "-Duser.country=US", "-Dline.separator=\n", "-cp"];
    let output = Command::new(jdk.tool("java")).args(options).arg(class_path).args(arguments).output()?;
    if output.status.success() {
        Ok(String::from_utf8(output.stdout)?)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

fn the_manual_lists_every_class() -> Result<(), Failed> {
    let mut packages = BTreeMap::<_, Vec<_>>::new();
    for (name, path) in javac::files_under(LIBRARY.as_ref())? {
        let (package, class) = name.trim_end_matches(".class").rsplit_once('/').ok_or("a class has no package")?;
        let public = Class::parse(&fs::read(path)?)?.access.contains(ClassAccessFlags::PUBLIC);
        if public && !class.contains('$') && !package.starts_with("jdk/") {
            packages.entry(package.replace('/', ".")).or_default().push(class.to_owned());
        }
    }
    let table: String =
        packages.iter().map(|(package, classes)| format!("| `{package}` | {} |\n", classes.join(", "))).collect();
    let manual = fs::read_to_string(here("../../../docs/reference/class-library.md"))?.replace("\r\n", "\n");
    if manual.contains(&format!("| --- | --- |\n{table}\n")) {
        Ok(())
    } else {
        Err(format!("the table should be:\n{table}").into())
    }
}
