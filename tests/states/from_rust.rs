//! `Executor::save_state` and `load_state`.

use std::sync::LazyLock;

use tickweave::{
    Executor,
    vm::{Error, Object, Vm},
};

use crate::support::Project;

const BOARD: &str = r#"
import org.serialthreads.state.*;
import org.serialthreads.time.*;
public class Board implements StateHook {
    final StringBuilder log = new StringBuilder();
    transient boolean exits;
    @Interrupt static void tick() {}
    IRunnable counter(String name) { return () -> { for (int i = 0; ; i++) { log.append(name).append(i); tick(); } }; }
    IRunnable timer(Clock clock) { return () -> { for (int i = 0; ; i++) { clock.tick(3); log.append("t").append(i); } }; }
    String log() { return log.toString(); }
    public void restoreState(Object saved) { if (exits) System.exit(3); }

    public static void main(String[] arguments) throws Exception {
        Board board = new Board();
        SerialThreadExecutor executor = new SerialThreadExecutor(board.counter("a"), board.counter("b"));
        SaveState.read(new java.io.FileInputStream("board.state")).restore(board, executor);
        executor.execute(1);
        System.out.print(board.log);
        SaveState.capture(board, executor).write(new java.io.FileOutputStream("board.state"));
    }
}"#;

static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::new();
    project.compile("classes", &[], &[("Board", BOARD)]);
    project.succeeds("rewrite classes -o rewritten");
    project
});

fn board(counters: &[&str]) -> (Executor, Object) {
    let mut executor = Executor::new(Vm::builder().class_path(PROJECT.path("rewritten"))).unwrap();
    let board = executor.new_object("Board", ()).unwrap();
    for &name in counters {
        let counter = executor.call(&board, "counter", (name,)).unwrap();
        executor.spawn(&counter).unwrap();
    }
    (executor, board)
}

fn saved(counters: &[&str], rounds: u64) -> Vec<u8> {
    let (mut executor, board) = board(counters);
    executor.run(rounds).unwrap();
    executor.save_state(&[&board]).unwrap()
}

fn log_after_a_round(executor: &mut Executor, board: &Object) -> String {
    executor.tick().unwrap();
    executor.call(board, "log", ()).unwrap()
}

#[test]
fn java_reads_and_writes_the_same_files() {
    PROJECT.write("board.state", saved(&["a", "b"], 2));
    assert_eq!(PROJECT.java(&["rewritten"], &["Board"]), "a0b0a1b1a2b2");
    let (mut executor, board) = board(&["a", "b"]);
    let ids: Vec<_> = executor.threads().collect();
    executor.load_state(&PROJECT.read("board.state"), &[&board]).unwrap();
    assert_eq!(log_after_a_round(&mut executor, &board), "a0b0a1b1a2b2a3b3");
    assert_eq!(executor.threads().collect::<Vec<_>>(), ids);
}

#[test]
fn the_threads_become_those_of_the_file() {
    for counters in [&["x"][..], &[]] {
        let (mut executor, board) = board(counters);
        executor.load_state(&saved(&["a", "b", "c"], 1), &[&board]).unwrap();
        let ids: Vec<_> = executor.threads().collect();
        assert_eq!(ids.len(), 3);
        executor.remove(ids[1]).unwrap();
        assert_eq!(log_after_a_round(&mut executor, &board), "a0b0c0a1c1");
    }
}

#[test]
fn the_scheduler_is_part_of_the_file() {
    let on_clock = || {
        let (mut executor, board) = board(&[]);
        let clock = executor.new_clock(1000, 1).unwrap();
        let timer = executor.call(&board, "timer", (&clock,)).unwrap();
        executor.spawn_on(&clock, &timer).unwrap();
        (executor, board, clock)
    };
    let (mut executor, board, clock) = on_clock();
    executor.run_until(&clock, 8).unwrap();
    let file = executor.save_state(&[&board]).unwrap();
    let (mut executor, board, clock) = on_clock();
    executor.load_state(&file, &[&board]).unwrap();
    assert_eq!(executor.call::<String>(&board, "log", ()).unwrap(), "t0t1");
    executor.run_until(&clock, 14).unwrap();
    assert_eq!(executor.call::<String>(&board, "log", ()).unwrap(), "t0t1t2t3");
}

#[test]
fn a_load_that_fails_or_is_cut_off_changes_nothing() {
    let file = saved(&["a", "b"], 5);
    let (mut executor, board) = board(&["x"]);
    executor.tick().unwrap();
    let error = executor.load_state(&file[..file.len() - 1], &[&board]).unwrap_err();
    assert!(error.to_string().contains("The save state is truncated"), "{error}");
    executor.set(&board, "exits", true).unwrap();
    assert!(matches!(executor.load_state(&file, &[&board]), Err(Error::Exit(3))));
    assert_eq!((log_after_a_round(&mut executor, &board).as_str(), executor.threads().len()), ("x0x1", 1));
}
