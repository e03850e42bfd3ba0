//! The machines in `java/cases`, which check themselves.

use std::{env, fs, sync::LazyLock};

use crate::support::{Project, repository};

/// Has them in `classes`, and rewritten in `fused` and `trampoline`.
pub static CASES: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::new();
    let sources = repository().join("tests/states/java");
    project.javac().source(sources).compile(&project.path("classes")).unwrap_or_else(|error| panic!("{error}"));
    for strategy in ["fused", "trampoline"] {
        project.succeeds(&format!("rewrite classes -o {strategy} --strategy {strategy}"));
    }
    project
});

pub fn on_hotspot(strategy: &str, arguments: &str) -> String {
    CASES.java(&[strategy, "files"], &arguments.split(' ').collect::<Vec<_>>())
}

/// With no JDK.
pub fn on_the_vm(strategy: &str, arguments: &str) -> String {
    let class_path = env::join_paths([strategy, "files"]).unwrap();
    let mut command = CASES.tickweave(&format!("run --library core --classpath {} {arguments}", class_path.display()));
    let run = command.env_remove("JAVA_HOME").env("PATH", "").assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

pub fn from_hex(text: &str) -> Vec<u8> {
    let digits: Vec<_> = text.chars().filter_map(|digit| digit.to_digit(16)).collect();
    digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect()
}

/// The file, and what the machines have printed after it.
fn split(printed: &str) -> (Vec<u8>, &str) {
    let (file, future) = printed.split_once('\n').unwrap();
    (from_hex(file), future)
}

const CHECKS: [&str; 6] =
    ["cases.Main check", "cases.Sharing", "cases.Alone", "cases.Rules", "cases.Repeats", "cases.Tapes"];

#[test]
fn every_kind_of_data_is_restored_on_hotspot() {
    CHECKS.iter().for_each(|check| assert_eq!(on_hotspot("fused", check), "checked\n"));
}

#[test]
fn serialisation_and_the_desktop_classes_work_on_hotspot() {
    assert_eq!(on_hotspot("fused", "cases.Sharing desktop"), "checked\n");
    assert_eq!(on_hotspot("fused", "cases.Alone serialise"), "checked\n");
}

#[test]
fn every_kind_of_data_is_restored_on_the_vm() {
    CHECKS.iter().for_each(|check| assert_eq!(on_the_vm("fused", check), "checked\n"));
}

#[test]
fn a_file_goes_to_the_other_engine_and_another_strategy() {
    let (by_hotspot, by_the_vm) = (on_hotspot("fused", "cases.Main save"), on_the_vm("trampoline", "cases.Main save"));
    let (file, future) = split(&by_hotspot);
    CASES.write("files/hotspot.state", file);
    assert_eq!(on_the_vm("trampoline", "cases.Main load hotspot.state"), future);
    let (file, future) = split(&by_the_vm);
    CASES.write("files/vm.state", file);
    assert_eq!(on_hotspot("fused", "cases.Main load vm.state"), future);
}

/// The sample is from `cases.Main save`, compiled by javac 17. It must never be made again.
#[test]
fn the_sample_of_version_1_loads_on_hotspot_and_the_vm() {
    let samples = repository().join("tests/states/samples");
    CASES.write("files/version-1.state", fs::read(samples.join("version-1.state")).unwrap());
    let future = fs::read_to_string(samples.join("version-1.expected")).unwrap().replace("\r\n", "\n");
    assert_eq!(on_hotspot("fused", "cases.Main load version-1.state"), future);
    assert_eq!(on_the_vm("trampoline", "cases.Main load version-1.state"), future);
}

/// `TICKWEAVE_FUZZ_STATES` makes it go on for so many seconds.
#[test]
fn a_changed_file_is_taken_or_refused_with_nothing_changed() {
    let seconds = env::var("TICKWEAVE_FUZZ_STATES").unwrap_or("0".into());
    let outcomes = on_hotspot("fused", &format!("cases.Fuzz 3000 {seconds}"));
    println!("{outcomes}");
    assert!(outcomes.split(", ").all(|outcome| !outcome.starts_with("0 ")), "{outcomes}");
}

/// `TICKWEAVE_STATE_NODES` gives other lengths.
#[test]
fn a_long_list_goes_through_a_file() {
    let lengths = env::var("TICKWEAVE_STATE_NODES").unwrap_or("100000".into());
    // This option overrides the one that keeps the other tests from warming up.
    let costs = on_hotspot("fused", &format!("-XX:TieredStopAtLevel=4 cases.Scale {lengths}"));
    println!("{costs}");
    assert_eq!(costs.matches("bytes in the file").count(), lengths.split(' ').count());
}
