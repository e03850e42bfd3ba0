use std::{
    fs::{self, File},
    thread,
};

use tickweave::{
    Builtin, RUNTIME_CLASSES, Strategy,
    vm::{Builder, Jit, Vm},
};

use crate::support::{Project, jdks, repository};

type Engine = (&'static str, fn(Builder) -> Builder);

/// The last one compiles from a profile of a few calls, and so keeps handing back to the interpreter.
const ENGINES: [Engine; 4] = [
    ("off", |builder| builder.jit(Jit::Off)),
    ("on", |builder| builder),
    ("eager", |builder| builder.jit(Jit::Eager)),
    ("hasty", |builder| builder.compile_after(3).compile_in_background(false)),
];

#[test]
fn the_corpus_passes_under_every_strategy_engine_and_collector_stress() {
    let project = Project::on(jdks().into_iter().max_by_key(|jdk| jdk.version()).unwrap());
    let corpus = repository().join("tests/conformance");
    let mut javac = project.javac().source(corpus.join("support/Tick.java"));
    let mut cases = Vec::new();
    for (name, path) in javac::files_under(&corpus.join("cases")).unwrap() {
        let Some(name) = name.strip_suffix(".java") else { continue };
        let source = fs::read_to_string(&path).unwrap();
        if !(source.starts_with("// jvm-only") || source.starts_with("// java 21") && project.jdk.version() < Some(21))
        {
            cases.push((name.to_owned(), fs::read_to_string(path.with_extension("expected")).unwrap()));
            javac = javac.source(path);
        }
    }
    assert!(cases.len() > 20);
    javac.compile(&project.path("classes")).unwrap();

    let check = |index: usize, strategy: Builtin| {
        let (jar, output) = (project.path(&format!("{}.jar", strategy.name())), format!("printed-{index}"));
        tickweave::rewriter().strategy(strategy).without_jdk().rewrite(&[project.path("classes")], &jar).unwrap();
        for (number, (name, expected)) in cases.iter().enumerate() {
            // The compiler is slow in a debug build, so there its six settings take turns.
            let settings = ENGINES.into_iter().flat_map(|engine| [(engine, false), (engine, true)]).enumerate();
            let is_due = |setting: usize| !cfg!(debug_assertions) || setting < 2 || setting == 2 + (index + number) % 6;
            for (_, ((engine, configure), stress)) in settings.filter(|setting| is_due(setting.0)) {
                let builder = Vm::builder().embedded(RUNTIME_CLASSES).class_path(&jar).stress_collector(stress);
                let mut vm = configure(builder).stdout(File::create(project.path(&output)).unwrap()).build().unwrap();
                let what = format!("{name} with {}, jit {engine}, stress {stress}", strategy.name());
                vm.run_main(name, &[]).unwrap_or_else(|error| panic!("{what}: {error}"));
                let printed = String::from_utf8(project.read(&output)).unwrap();
                assert!(printed.lines().eq(expected.lines()), "{what} printed:\n{printed}");
            }
        }
    };
    thread::scope(|scope| {
        for (index, strategy) in Builtin::all().into_iter().enumerate() {
            scope.spawn(move || check(index, strategy));
        }
    });
}
