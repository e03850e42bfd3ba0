//! Jars and folders in and out.

use std::{collections::BTreeMap, fs};

use crate::{HELLO, Project, T, hello};

fn entry(name: &str, text: &str) -> (String, Vec<u8>) {
    (name.into(), text.into())
}

fn under(prefix: &str, files: BTreeMap<String, Vec<u8>>) -> impl Iterator<Item = (String, Vec<u8>)> {
    files.into_iter().map(move |(name, bytes)| (format!("{prefix}{name}"), bytes))
}

#[test]
fn resources_and_the_manifest_are_kept_and_the_runtime_can_be_bundled() {
    let project = hello();
    project.compile("classes", &[], &[("app/Plain", "class Plain {}")]);
    project.write("classes/data/grüße 1.txt", "text");
    project.write("classes/app/._Main.class", "macOS metadata");
    project.tool("jar", &["cfe", "in.jar", "app.Main", "-C", "classes", "."]);
    project.succeeds("rewrite in.jar -o OUT.JAR --bundle-runtime");
    assert_eq!(project.tool("java", &["-jar", "OUT.JAR"]), "1 | 2 ");
    let (before, after) = (project.contents("in.jar"), project.contents("OUT.JAR"));
    let changed: Vec<_> = before.iter().filter(|(name, bytes)| after[*name] != **bytes).map(|(name, _)| name).collect();
    assert_eq!(changed, ["app/Main.class", "t/T.class"]);
}

#[test]
fn the_output_is_reproducible_and_a_second_rewrite_changes_nothing() {
    let project = Project::new();
    let corpus = crate::support::repository().join("tests/conformance");
    let cases = ["support/Tick.java", "cases/Lambdas.java", "cases/CallKinds.java", "cases/DeepRecursion.java"];
    cases
        .iter()
        .fold(project.javac(), |javac, case| javac.source(corpus.join(case)))
        .compile(&project.path("classes"))
        .unwrap();
    project.succeeds("rewrite classes -o first.jar --bundle-runtime");
    project
        .tickweave("rewrite classes -o second.jar --bundle-runtime")
        .env("RAYON_NUM_THREADS", "7")
        .assert()
        .success();
    assert!(project.read("first.jar") == project.read("second.jar"));
    project.succeeds("rewrite second.jar -o second.jar --bundle-runtime");
    assert!(project.read("first.jar") == project.read("second.jar"));
    for _ in 0..2 {
        project.succeeds("rewrite classes -o classes --bundle-runtime");
        assert!(project.contents("classes") == project.contents("first.jar"));
    }
}

#[test]
fn other_files_in_an_output_folder_are_kept() {
    let project = hello();
    project.write("notes/todo.txt", "mine");
    project.write("old/Other.class", "mine");
    for (folder, file) in [("notes", "notes/todo.txt"), ("old", "old/Other.class"), (".", "notes/todo.txt")] {
        project.succeeds(&format!("rewrite classes -o {folder}"));
        assert_eq!(project.read(file), b"mine");
        assert_eq!(project.java(&[folder], &["app.Main"]), "1 | 2 ");
    }
    assert!(project.contents(".").keys().all(|name| !name.contains(".tickweave")));
}

#[test]
fn an_output_inside_the_input_is_not_read_back() {
    let project = hello();
    project.succeeds("rewrite classes -o classes/out.jar");
    let first = project.read("classes/out.jar");
    project.succeeds("rewrite classes -o classes/out.jar");
    assert!(first == project.read("classes/out.jar"));
}

#[test]
fn several_inputs_are_merged_unless_they_disagree() {
    let project = hello();
    project
        .jar("a.jar", [entry("META-INF/MANIFEST.MF", "A: 1\n"), entry("META-INF/services/x", "a"), entry("same", "1")]);
    project
        .jar("b.jar", [entry("META-INF/MANIFEST.MF", "B: 1\n"), entry("META-INF/services/x", "b"), entry("same", "1")]);
    project.succeeds("rewrite classes a.jar b.jar -o out.jar");
    let merged = project.contents("out.jar");
    assert_eq!(
        (&merged["META-INF/MANIFEST.MF"][..], &merged["META-INF/services/x"][..]),
        (&b"A: 1\n"[..], &b"a\nb"[..])
    );
    project.jar("c.jar", [entry("same", "2")]);
    project.refuses("rewrite a.jar c.jar -o out.jar", &["c.jar!/same", "a.jar!/same"]);
}

#[test]
fn each_release_of_a_multi_release_jar_inlines_its_own_code() {
    let project = Project::new();
    let part = |text: &str| {
        format!("final class Part {{ @Interruptible static void go() {{ t.T.tick(); t.T.say({text}); t.T.tick(); }} }}")
    };
    let main = ("app/Main", &*HELLO.1.replace("t.T.tick();", "Part.go();"));
    project.compile_with(&["--release", "8", "-nowarn"], "base", &[], &[T, main, ("app/Part", &part("8"))]);
    project.compile_with(&["--release", "11"], "eleven", &["base"], &[("app/Part", &part("11"))]);
    project.tool("jar", &["-cf", "in.jar", "-C", "base", ".", "--release", "11", "-C", "eleven", "."]);
    project.succeeds("rewrite in.jar -o out.jar");
    assert_eq!(project.java(&["out.jar"], &["app.Main"]), "1 | 11 | 2 ");
    assert_eq!(project.java(&["out.jar"], &["-Djdk.util.jar.version=8", "app.Main"]), "1 | 8 | 2 ");
    project.succeeds("rewrite out.jar -o again.jar");
    assert!(project.read("out.jar") == project.read("again.jar"));
}

#[test]
fn a_modular_jar_runs_on_the_module_path() {
    let project = hello();
    project.succeeds("runtime -o modules/serialthreads.jar");
    project.write("sources/module-info.java", "module app { requires serialthreads; }");
    let javac = tickweave::javac::Javac::new()
        .source(project.path("sources"))
        .options(["-p"])
        .options([project.path("modules")]);
    javac.compile(&project.path("module")).unwrap();
    project.tool("jar", &["-cf", "in.jar", "-C", "module", "."]);
    project.succeeds("rewrite in.jar -o modules/app.jar");
    assert_eq!(project.tool("java", &["-p", "modules", "-m", "app/app.Main"]), "1 | 2 ");
}

#[test]
fn a_fat_jar_keeps_its_launch_script_and_has_its_nested_jars_rewritten() {
    let project = Project::new();
    project.compile("library", &[], &[T]);
    project.compile("classes", &["library"], &[HELLO]);
    project.jar("library.jar", project.contents("library"));
    project.jar(
        "in.jar",
        under("BOOT-INF/classes/", project.contents("classes"))
            .chain([("BOOT-INF/lib/t.jar".into(), project.read("library.jar"))]),
    );
    project.write("in.jar", [&b"#!/bin/sh\nexit\n"[..], &project.read("in.jar")].concat());
    project.succeeds("rewrite in.jar -o out.jar");
    assert!(project.read("out.jar").starts_with(b"#!/bin/sh\nexit\nPK"));
    project.contents("out.jar").into_iter().for_each(|(name, bytes)| project.write(&name, bytes));
    assert_eq!(project.java(&["BOOT-INF/classes", "BOOT-INF/lib/t.jar"], &["app.Main"]), "1 | 2 ");
}

#[test]
fn a_bundled_copy_of_the_original_api_is_replaced() {
    let project = Project::new();
    let corpus = crate::support::repository().join("tests/conformance");
    let sources = ["oracle", "support", "cases/DelegatedRun.java"].map(|source| corpus.join(source));
    sources
        .into_iter()
        .fold(tickweave::javac::Javac::new(), |javac, source| javac.source(source))
        .compile(&project.path("fat"))
        .unwrap();
    project.succeeds("rewrite fat -o out.jar --exclude org.serialthreads.*");
    assert_eq!(
        project.tool("java", &["-cp", "out.jar", "DelegatedRun"]),
        fs::read_to_string(corpus.join("cases/DelegatedRun.expected")).unwrap()
    );
}

#[test]
fn a_signature_is_an_error_only_if_the_rewrite_breaks_it() {
    let project = hello();
    project.jar("signed.jar", project.contents("classes").into_iter().chain([entry("META-INF/Key.sf", "")]));
    project.refuses("rewrite signed.jar -o out.jar", &["signed.jar", "META-INF/Key.sf", "sign the result"]);
    project.jar("plain.jar", [entry("META-INF/KEY.SF", ""), entry("data", "1")]);
    project.succeeds("rewrite plain.jar -o out.jar");
    assert_eq!(project.read("out.jar"), project.read("plain.jar"));
}

#[test]
fn rewriting_needs_no_jdk() {
    let project = hello();
    project.compile("classes", &[], &[("app/Window", "class Window extends javax.swing.JPanel implements IRunnable { public void run() { java.awt.Point at = getLocation(); t.T.tick(); at.x++; } }")]);
    project.tickweave("rewrite classes -o out.jar").env_remove("JAVA_HOME").env("PATH", "").assert().success();
    assert_eq!(project.java(&["out.jar"], &["app.Main"]), "1 | 2 ");
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_permissions_and_its_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = hello();
    project.write("real.jar", "old");
    fs::set_permissions(project.path("real.jar"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.jar", project.path("link.jar")).unwrap();
    project.succeeds("rewrite classes -o link.jar");
    assert!(project.path("link.jar").is_symlink() && project.contents("real.jar").contains_key("app/Main.class"));
    assert_eq!(fs::metadata(project.path("real.jar")).unwrap().permissions().mode() & 0o777, 0o640);
}
