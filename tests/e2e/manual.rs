//! The manual is true.

use std::{env, fs, path::Path, process::Command};

use tickweave::{Builtin, Optimisations, Strategy};

use crate::{Project, support::repository};

fn page(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap().replace("\r\n", "\n")
}

/// Runs a script with the command and the JDK on its path, and gives its output.
#[cfg(unix)]
fn shell(project: &Project, script: &str) -> String {
    let tools = [Path::new(env!("CARGO_BIN_EXE_tickweave")).parent().unwrap().into(), project.jdk.home().join("bin")];
    let path = env::join_paths(tools.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let output =
        Command::new("sh").args(["-ec", script]).env("PATH", &path).current_dir(project.path(".")).output().unwrap();
    assert!(output.status.success(), "{script}{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Saves each Java block, runs each shell block, and checks that its output starts with the text block after it.
#[cfg(unix)]
#[test]
fn the_tutorial_works() {
    let project = Project::new();
    let (mut printed, mut checked) = (String::new(), 0);
    for block in page("docs/tutorial.md").split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("java", source) => project.write(
                &format!("{}.java", source.split("public class ").nth(1).unwrap().split(' ').next().unwrap()),
                source,
            ),
            ("sh", script) => printed = shell(&project, script),
            (_, expected) => {
                assert!(printed.starts_with(expected), "{printed}");
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 6);
}

#[test]
fn the_reference_lists_every_strategy_and_optimisation_in_order() {
    let page = page("docs/reference/strategies.md");
    let listed: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let strategies = Builtin::all().into_iter().chain([Builtin::threads()]).map(|strategy| strategy.name().to_string());
    assert_eq!(listed, strategies.chain(Optimisations::all().named().map(|(name, _)| name)).collect::<Vec<_>>());
    assert_eq!(Optimisations::local().iter().count(), 10);
}

#[test]
fn every_link_leads_to_a_file() {
    let docs =
        javac::files_under(&repository().join("docs")).unwrap().into_iter().map(|(name, _)| format!("docs/{name}"));
    for name in docs.filter(|name| name.ends_with(".md")).chain(["README.md".into()]) {
        for link in page(&name).split("](").skip(1).filter(|link| !link.starts_with("https:")) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(repository().join(&name).parent().unwrap().join(target).exists(), "{name}: {target}");
        }
    }
}

/// Runs the README's commands for the small example, apart from the installation.
#[cfg(unix)]
#[test]
fn the_readme_example_works() {
    let project = Project::new();
    std::os::unix::fs::symlink(repository().join("examples"), project.path("examples")).unwrap();
    let readme = page("README.md");
    let (script, rest) = readme.split_once("cargo install --locked --path .").unwrap().1.split_once("```").unwrap();
    assert!(rest.trim_start().starts_with(&format!("It prints `{}`", shell(&project, script).lines().last().unwrap())));
}

#[cfg(unix)]
#[test]
fn the_benchmarks_of_the_scheduler_run() {
    let project = Project::new();
    std::os::unix::fs::symlink(repository().join("bench"), project.path("bench")).unwrap();
    let performance = page("docs/performance.md");
    let (script, _) = performance.split_once("## The scheduler\n\n```sh").unwrap().1.split_once("```").unwrap();
    let output = shell(&project, script);
    // The machine on libco, and the model on virtual threads, give these.
    assert!(output.contains("checksum 1399866341\n") && output.contains("checksum 3255276652139652558,"), "{output}");
}
