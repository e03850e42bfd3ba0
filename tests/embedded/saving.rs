//! The corpus, saved at random steps on one engine, and loaded on the other under another strategy.

use std::fs;

use tickweave::{Builtin, Strategy};

use crate::support::{Project, repository};

const RUNNER: &str = "saving.SerialThreadExecutor";

/// The output and the states of each case.
fn run(project: &Project, jar: &str, on_hotspot: bool, cases: &[String]) -> Vec<(String, String)> {
    let printed = if on_hotspot {
        project.write("arguments", format!("{RUNNER} {}", cases.join(" ")));
        project.java(&[jar], &["@arguments"])
    } else {
        project.succeeds(&format!("run --classpath {jar} {RUNNER} {}", cases.join(" ")))
    };
    let (mut results, mut output) = (Vec::new(), String::new());
    for line in printed.lines() {
        match line.strip_prefix('#') {
            Some(states) => results.push((std::mem::take(&mut output), states.to_owned())),
            None => output += &format!("{line}\n"),
        }
    }
    results
}

#[test]
fn the_corpus_goes_on_from_states_of_another_strategy_and_engine() {
    let (project, corpus) = (Project::new(), repository().join("tests/conformance"));
    // Each with its output, and whether the VM can run it.
    let mut cases = Vec::new();
    for (name, path) in javac::files_under(&corpus.join("cases")).unwrap() {
        let source = fs::read_to_string(&path).unwrap();
        let is_too_new = source.starts_with("// java 21") && project.jdk.version() < Some(21);
        let Some(name) = name.strip_suffix(".java").filter(|_| !is_too_new) else { continue };
        let source = source.replace("org.serialthreads.context.SerialThreadExecutor;", &format!("{RUNNER};"));
        project.write(&format!("cases/{name}.java"), &source);
        let expected = fs::read_to_string(path.with_extension("expected")).unwrap().replace("\r\n", "\n");
        cases.push((name.to_owned(), expected, !source.starts_with("// jvm-only")));
    }
    let sources = [project.path("cases"), corpus.join("support"), repository().join("tests/java/saving")];
    sources
        .iter()
        .fold(project.javac(), |javac, source| javac.source(source))
        .compile(&project.path("classes"))
        .unwrap();
    let jars = Builtin::all().map(|strategy| {
        project.succeeds(&format!("rewrite classes -o {0}.jar --strategy {0}", strategy.name()));
        format!("{}.jar", strategy.name())
    });

    // Each is a strategy, and whether it runs on HotSpot.
    let pairs = [[(4, true), (0, false)], [(1, false), (4, true)], [(3, true), (2, true)], [(4, true), (3, true)]];
    for [(saver, saves_on_hotspot), (loader, loads_on_hotspot)] in pairs {
        let cases: Vec<_> = cases.iter().filter(|case| case.2 || saves_on_hotspot && loads_on_hotspot).collect();
        let names: Vec<_> = cases.iter().map(|case| case.0.clone()).collect();
        let saved = run(&project, &jars[saver], saves_on_hotspot, &names);
        let count: usize = saved.iter().map(|(_, states)| states.split_terminator(',').count()).sum();
        assert!(count > 100, "only {count} states");
        let arguments: Vec<_> =
            names.iter().zip(&saved).map(|(name, (_, states))| format!("{name}={states}")).collect();
        let loaded = run(&project, &jars[loader], loads_on_hotspot, &arguments);
        assert_eq!(loaded.len(), names.len());
        for ((name, expected, _), (output, _)) in cases.into_iter().zip(loaded) {
            assert_eq!(output, *expected, "{name} from {} to {}", jars[saver], jars[loader]);
        }
    }
}
