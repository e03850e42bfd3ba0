//! The machines in `builds` are saved by one build and loaded by another. `«old|new»` in their sources is an edit.

use std::fs;

use crate::support::{Project, repository};

fn build(project: &Project, name: &str, edition: usize, strategy: &str) {
    let source = |class: &str| {
        let text = fs::read_to_string(repository().join(format!("tests/states/builds/{class}.java.in"))).unwrap();
        let pieces = text.split(['«', '»']).enumerate();
        pieces.map(|(at, piece)| if at % 2 == 0 { piece } else { piece.split('|').nth(edition).unwrap() }).collect()
    };
    let sources: [(&str, String); 5] =
        ["Calls", "Main", "Numbers", "Statics", "Tables"].map(|class| (class, source(class)));
    project.compile(&format!("{name}-classes"), &[], &sources.each_ref().map(|(class, text)| (*class, text.as_str())));
    project.succeeds(&format!("rewrite {name}-classes -o {name} --strategy {strategy}"));
}

#[test]
fn an_edit_takes_effect_or_is_refused_on_both_engines() {
    let project = Project::new();
    build(&project, "old", 0, "trampoline");
    build(&project, "new", 1, "fused");
    let states = project.java(&["old"], &["Main"]);
    project.write("new/states", &states);
    assert_eq!(project.java(&["new"], &["Main", "states"]), "");
    // The VM rewrites these in memory, so the runtime sees the original class files.
    project.write("new-classes/states", &states);
    project.tickweave("run --library core --classpath new-classes Main states").assert().success().stdout("");
}
