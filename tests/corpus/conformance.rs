use std::{fs, path::PathBuf, process::Command};

use javac::Jdk;
use libtest_mimic::Trial;
use tickweave::{Builtin, Optimisations, Strategy};

use crate::{
    support::{Project, jdks, repository},
    trial,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Compiler {
    Javac,
    JavacWithoutDebug,
    Ecj,
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    let has_ecj = Command::new("ecj").arg("-version").output().is_ok();
    let strategies = || Builtin::all().map(|strategy| format!("--strategy {}", strategy.name())).to_vec();
    for jdk in jdks() {
        let version = jdk.version().unwrap();
        for compiler in [Compiler::Javac, Compiler::JavacWithoutDebug, Compiler::Ecj] {
            let ignored = compiler == Compiler::Ecj && !has_ecj;
            let (first, second) = (jdk.clone(), jdk.clone());
            trials.push(
                trial(format!("cases::{compiler:?}::jdk{version}"), move || cases(first, compiler, strategies()))
                    .with_ignored_flag(ignored),
            );
            trials.push(
                trial(format!("refused::{compiler:?}::jdk{version}"), move || refused(second, compiler))
                    .with_ignored_flag(ignored),
            );
        }
    }
    let names: Vec<_> = Optimisations::all().named().map(|(name, _)| name).collect();
    let mut switches: Vec<_> = names.iter().map(|name| format!("--without {name}")).collect();
    switches.extend(
        strategies().iter().flat_map(|strategy| {
            ["with", "without"].map(|switch| format!("{strategy} --{switch} {}", names.join(",")))
        }),
    );
    switches.extend(["--infer".into(), "--strategy threads".into()]);
    trials.push(trial("cases::each_optimisation".into(), || cases(Jdk::find().unwrap(), Compiler::Javac, switches)));
    trials
}

fn corpus(path: &str) -> PathBuf {
    repository().join("tests/conformance").join(path)
}

/// The programs in a folder that this compiler can compile, by name.
fn programs(folder: &str, project: &Project, compiler: Compiler) -> Vec<String> {
    let has_java_21 = compiler != Compiler::Ecj && project.jdk.version().unwrap() >= 21;
    let sources = fs::read_dir(corpus(folder)).unwrap().map(|entry| entry.unwrap().path());
    let usable = sources.filter(|path| {
        path.extension().unwrap() == "java"
            && (has_java_21 || !fs::read_to_string(path).unwrap().starts_with("// java 21"))
    });
    // Debian 12's ecj crashes on the first of these, and makes code for the second that no JVM verifies.
    let defeats_ecj = |path: &PathBuf| path.ends_with("Switches.java") || path.ends_with("MergedTypes.java");
    let usable = usable.filter(|path| compiler != Compiler::Ecj || !defeats_ecj(path));
    let names: Vec<_> = usable.map(|path| path.file_stem().unwrap().to_str().unwrap().into()).collect();
    assert!(!names.is_empty());
    names
}

fn compile(project: &Project, compiler: Compiler, folder: &str, names: &[String]) {
    let sources = names.iter().map(|name| corpus(&format!("{folder}/{name}.java")));
    let sources = sources.chain([corpus("support/Tick.java"), repository().join("tests/java/RunAll.java")]);
    if compiler == Compiler::Ecj {
        let mut ecj = Command::new("ecj");
        ecj.args(["-17", "-g", "-nowarn", "-proc:none", "-cp"])
            .arg(project.path("runtime.jar"))
            .arg("-d")
            .arg(project.path("classes"));
        return assert!(ecj.args(sources).status().unwrap().success());
    }
    let javac = project.javac().options([if compiler == Compiler::Javac { "-g" } else { "-g:none" }]);
    sources.fold(javac, |javac, source| javac.source(source)).compile(&project.path("classes")).unwrap();
}

fn cases(jdk: Jdk, compiler: Compiler, settings: Vec<String>) {
    let project = Project::on(jdk);
    let names = programs("cases", &project, compiler);
    compile(&project, compiler, "cases", &names);
    for setting in settings {
        project.succeeds(&format!("rewrite classes -o rewritten.jar {setting}"));
        let arguments: Vec<_> = ["RunAll", "."].into_iter().chain(names.iter().map(String::as_str)).collect();
        project.java(&["rewritten.jar"], &arguments);
        for name in &names {
            let mut expected = fs::read_to_string(corpus(&format!("cases/{name}.expected"))).unwrap();
            if compiler == Compiler::JavacWithoutDebug && name == "LineNumbers" {
                expected = expected
                    .lines()
                    .map(|line| {
                        line.split_once(" line ").map_or(format!("{line}\n"), |(start, _)| format!("{start} line -1\n"))
                    })
                    .collect();
            }
            let printed = String::from_utf8(project.read(&format!("{name}.out"))).unwrap();
            assert!(printed.lines().eq(expected.lines()), "{name} with {setting} printed:\n{printed}");
        }
    }
}

/// All the programs are in one input, so this also shows that one run gives every error.
fn refused(jdk: Jdk, compiler: Compiler) {
    let project = Project::on(jdk);
    let names = programs("refused", &project, compiler);
    compile(&project, compiler, "refused", &names);
    for strategy in Builtin::all() {
        let errors = project.refuses(&format!("rewrite classes -o rewritten.jar --strategy {}", strategy.name()), &[]);
        for name in &names {
            let mut expected = fs::read_to_string(corpus(&format!("refused/{name}.refused"))).unwrap();
            if compiler == Compiler::Ecj {
                expected = expected.replace("lambda$run$0", "lambda$0");
            }
            let error = errors.lines().find(|line| line.contains(&format!("error: {}: ", expected.trim())));
            let error = error.unwrap_or_else(|| panic!("{name} is not in:\n{errors}"));
            assert!(
                compiler == Compiler::JavacWithoutDebug || error.split(':').nth(1).unwrap().parse::<u16>().is_ok(),
                "{error}"
            );
        }
        assert!(!project.path("rewritten.jar").exists());
    }
}
