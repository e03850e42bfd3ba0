//! A processor is saved at each step, and loaded by a build with an edit. It must go on as that build would, or be
//! refused by name.

use std::sync::LazyLock;

use tickweave::{
    Executor,
    vm::{Object, Vm},
};

use crate::support::Project;

const CPU: &str = r#"
public class Cpu implements IRunnable {
    final int[] program = {0, 1, 2};
    final StringBuilder bus = new StringBuilder();
    int pc, a = 1, spare = 7;
    static int resets;
    final Runnable listener = new Runnable() { int calls; public void run() { bus.append(" call ").append(calls++); } };

    @Interrupt static void tick() {}

    public void run() {
        while (true) execute(read(program[pc++ % 3]));
    }

    @Interruptible int read(int value) {
        tick();
        bus.append(" read ").append(value);
        return value;
    }

    @Interruptible void execute(int opcode) {
        switch (opcode) {
            case 0:
                a += read(10);
                break;
            case 1:
                int low = read(20);
                listener.run();
                a = low + 256 * read(21) + a;
                break;
            default:
                a ^= read(30);
        }
    }

    String describe() { return bus + " a=" + a; }
}"#;

/// The steps after which the processor waits in each read of its first three instructions.
const STEPS: [u64; 7] = [1, 2, 3, 4, 5, 6, 7];
const BEFORE_CASE_1_ENDS: [u64; 2] = [4, 5];
const LAST_STEP: u64 = 20;

struct Build(Project);

/// The original's file after each of the steps.
static FILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let (mut executor, cpu) = Build::edited(&[]).machine();
    STEPS.map(|_| executor.tick().map(|_| executor.save_state(&[&cpu]).unwrap()).unwrap()).into()
});

impl Build {
    fn edited(edits: &[(&str, &str)]) -> Self {
        let source = edits.iter().fold(CPU.to_string(), |source, (old, new)| {
            assert!(source.contains(old), "{old}");
            source.replace(old, new)
        });
        let project = Project::new();
        project.compile("classes", &[], &[("Cpu", &source)]);
        Self::rewritten(project)
    }

    fn rewritten(project: Project) -> Self {
        project.succeeds("rewrite classes -o rewritten");
        Self(project)
    }

    fn machine(&self) -> (Executor, Object) {
        let mut executor = Executor::new(Vm::builder().class_path(self.0.path("rewritten"))).unwrap();
        let cpu = executor.new_object("Cpu", ()).unwrap();
        executor.spawn(&cpu).unwrap();
        (executor, cpu)
    }

    fn finish((mut executor, cpu): (Executor, Object), step: u64) -> String {
        executor.run(LAST_STEP - step).unwrap();
        executor.call(&cpu, "describe", ()).unwrap()
    }

    /// Loads the file of each step. The edit must have had no effect up to there, so the end is that of a whole run.
    fn check(&self, steps: &[u64], refused: &[u64], words: &[&str]) {
        let undisturbed = Self::finish(self.machine(), 0);
        for &step in steps {
            let (mut executor, cpu) = self.machine();
            let loaded = executor.load_state(&FILES[step as usize - 1], &[&cpu]);
            assert_eq!(loaded.is_err(), refused.contains(&step), "step {step}: {loaded:?}");
            if let Err(error) = &loaded {
                let message = error.exception().unwrap().message.as_ref().unwrap();
                words.iter().for_each(|word| assert!(message.contains(word), "no {word} in: {message}"));
            }
            assert_eq!(
                Self::finish((executor, cpu), if loaded.is_ok() { step } else { 0 }),
                undisturbed,
                "step {step}"
            );
        }
    }
}

#[test]
fn comments_fields_and_other_methods_may_change() {
    let edits = [
        ("public class Cpu", "/* A new\n comment. */\npublic class Cpu"),
        ("case 1:", "// Another.\n\n case 1:"),
        ("low", "renamed"),
        ("spare = 7", "added = 9"),
        ("\" a=\" + a", "\" A=\" + a + added"),
        // These change the numbers in the constant pool, and that of the listener's class.
        (
            "final int[] program",
            "static Object label() { return new Object() { long id = 1L << 40; }; }\n final int[] program",
        ),
        ("@Interrupt static", "@Interruptible void idle() { tick(); tick(); }\n @Interrupt static"),
    ];
    Build::edited(&edits).check(&STEPS, &[], &[]);
}

#[test]
fn a_fix_to_another_case_is_survived() {
    let edits = [("a ^= read(30);", "a -= read(31); tick(); break; case 7: a = read(70);")];
    Build::edited(&edits).check(&STEPS, &[7], &["Cpu.execute"]);
}

#[test]
fn an_edit_to_code_that_a_frame_can_reach_is_refused_by_name() {
    Build::edited(&[("read(21) + a", "read(21) - a")]).check(&STEPS[..5], &BEFORE_CASE_1_ENDS, &["Cpu.execute"]);
}

#[test]
fn a_further_yield_does_not_shift_the_place() {
    Build::edited(&[("listener.run();", "listener.run(); read(22);")]).check(&STEPS[..4], &[4], &["Cpu.execute"]);
}

#[test]
fn a_field_of_another_type_is_refused_by_name() {
    Build::edited(&[(", spare = 7;", "; long spare = 7;")]).check(&[2], &[2], &["spare", "Cpu"]);
}

#[test]
fn a_static_field_that_has_moved_up_is_refused_by_name() {
    let edits = [
        ("static int resets;", ""),
        ("public class Cpu", "class Chip { static int resets; }\npublic class Cpu extends Chip"),
    ];
    Build::edited(&edits).check(&[2], &[2], &["resets has moved from Cpu to Chip"]);
}

/// The sample of version 1 shows the same for the javac of another JDK.
#[test]
fn other_options_of_the_compiler_are_survived() {
    let project = Project::new();
    project.compile_with(&["-g:none", "--release", "8", "-Xlint:-options"], "classes", &[], &[("Cpu", CPU)]);
    Build::rewritten(project).check(&STEPS, &[], &[]);
}

#[test]
fn a_new_chip_is_not_dropped_from_its_executor() {
    let edited = Build::edited(&[("int pc,", "final IRunnable timer = () -> { for (;;) tick(); }; int pc,")]);
    let (mut executor, cpu) = edited.machine();
    let timer = executor.get(&cpu, "timer").unwrap();
    executor.spawn(&timer).unwrap();
    let error = executor.load_state(&FILES[0], &[&cpu]).unwrap_err();
    assert!(error.to_string().contains("its new field timer has a thread"), "{error}");
}
