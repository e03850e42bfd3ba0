//! The scheduler from Rust.

use std::{
    thread,
    time::{Duration, Instant},
};

use tickweave::{
    Executor, RunOutcome, Status, ThreadId,
    vm::{Error, Guest, Object, Vm},
};

use crate::support::Project;

const CHIP: &str = r#"import org.serialthreads.time.*;
public class Chip implements IRunnable {
    final Clock clock;
    final Signal signal;
    long position, woken, failsAt = -1;
    int work;
    Chip(Clock clock, Signal signal) { this.clock = clock; this.signal = signal; }
    public void run() {
        if (signal != null) { clock.await(signal); woken = clock.cycles(); return; }
        for (long i = 1;; i++) {
            if (i == failsAt) throw new IllegalStateException("broken");
            for (long end = System.nanoTime() + work * 1_000_000L; work > 0 && System.nanoTime() < end;) {}
            position = i;
            clock.tick(1);
        }
    }
    static class Once implements IRunnable { public void run() {} }
    static class Forking implements IRunnable {
        static native long fork(IRunnable child);
        static long child;
        public void run() { child = fork(new Once()); pause(); }
        @Interrupt void pause() {}
    }
    static Scheduler ownScheduler() {
        Scheduler scheduler = new Scheduler();
        Clock clock = scheduler.clock(10);
        clock.start(() -> { clock.tick(25); scheduler.stop(); clock.tick(5); });
        return scheduler;
    }
}"#;

static FILES: std::sync::LazyLock<Vec<(String, Vec<u8>)>> = std::sync::LazyLock::new(|| {
    let project = Project::new();
    project.compile("classes", &[], &[("Chip", CHIP)]);
    project.succeeds("rewrite classes -o out.jar");
    project.contents("out.jar").into_iter().collect()
});

fn executor() -> Executor {
    Executor::new(Vm::builder().files(FILES.clone())).unwrap()
}

/// The clock, the runnable and its id.
fn chip(executor: &mut Executor, rate: (u64, u64), signal: Option<&Object>) -> (Object, Object, ThreadId) {
    let clock = executor.new_clock(rate.0, rate.1).unwrap();
    let chip = executor.new_object("Chip", (&clock, signal)).unwrap();
    let id = executor.spawn_on(&clock, &chip).unwrap();
    (clock, chip, id)
}

#[test]
fn spans_of_time_add_up_and_signals_wake() {
    let mut executor = executor();
    let signal = executor.new_signal().unwrap();
    let (cpu, counter, first) = chip(&mut executor, (21_477_272, 12), None);
    let (_, waiter, second) = chip(&mut executor, (1000, 1), Some(&signal));
    assert_eq!(executor.threads().collect::<Vec<_>>(), [first, second]);
    for _ in 0..300 {
        assert_eq!(executor.run_for(Duration::from_micros(3335)).unwrap(), RunOutcome::Reached);
    }
    assert_eq!(executor.emulated_time().unwrap(), Duration::from_micros(1_000_500));
    assert_eq!(executor.cycles(&cpu).unwrap(), (21_477_272 * 1_000_500_u64).div_ceil(12_000_000));

    let snapshot = executor.snapshot();
    for _ in 0..2 {
        executor.restore(&snapshot).unwrap();
        executor.raise(&signal).unwrap();
        assert_eq!(executor.run_until(&cpu, 2_000_000).unwrap(), RunOutcome::Reached);
        assert_eq!(executor.get::<i64>(&waiter, "woken").unwrap(), 1001);
        assert_eq!(executor.get::<i64>(&counter, "position").unwrap(), 2_000_000);
    }
    executor.remove(first).unwrap();
    assert_eq!(executor.run_to_end().unwrap(), RunOutcome::Finished);
}

#[test]
fn a_run_tells_a_deadlock_a_stop_and_a_failure_apart() {
    let mut executor = executor();
    let signal = executor.new_signal().unwrap();
    chip(&mut executor, (1, 1), Some(&signal));
    let (_, failing, id) = chip(&mut executor, (1, 1), None);
    executor.set(&failing, "failsAt", 5i64).unwrap();
    assert!(executor.run_to_end().unwrap_err().to_string().contains("broken"));
    assert_eq!(executor.failed_thread(), Some(id));
    let waits = "deadlock\n    Chip waits at Chip.run(Chip.java:9)";
    assert_eq!(executor.run_to_end().unwrap(), RunOutcome::Deadlock(waits.into()));
    assert!(executor.new_clock(0, 1).unwrap_err().to_string().contains("must be positive"));

    let own: Object = executor.call_static("Chip", "ownScheduler", ()).unwrap();
    executor.set_scheduler(&own).unwrap();
    assert_eq!(executor.run_to_end().unwrap(), RunOutcome::Stopped);
    assert_eq!(executor.emulated_time().unwrap(), Duration::from_millis(2500));
    assert_eq!(executor.run_to_end().unwrap(), RunOutcome::Finished);
}

#[test]
fn a_pause_waits_for_the_step_and_loses_nothing() {
    let mut executor = executor();
    let (clock, chip, _) = chip(&mut executor, (1000, 1), None);
    // The second kind of step is longer than a stop would wait for.
    for work in [0, 60] {
        executor.set(&chip, "work", work).unwrap();
        let deadline = Instant::now() + Duration::from_millis(20);
        assert_eq!(executor.with_deadline(deadline, Executor::run_to_end).unwrap(), RunOutcome::Paused);

        let stopper = executor.stopper();
        let pauser = thread::spawn(move || {
            thread::sleep(Duration::from_millis(20));
            stopper.pause();
        });
        assert_eq!(executor.run_to_end().unwrap(), RunOutcome::Paused);
        pauser.join().unwrap();
        assert_eq!(executor.get::<i64>(&chip, "position").unwrap() as u64, executor.cycles(&clock).unwrap());
    }

    executor.set(&chip, "work", 0).unwrap();
    executor.with_deadline(Instant::now(), |_| thread::sleep(Duration::from_millis(10)));
    assert_eq!(executor.run_for(Duration::from_secs(1)).unwrap(), RunOutcome::Reached);
}

#[test]
fn a_step_that_is_cut_off_leaves_the_scheduler_usable() {
    let mut executor = executor();
    let (_, other, _) = chip(&mut executor, (1000, 1), None);
    let (_, stuck, id) = chip(&mut executor, (1000, 1), None);
    executor.set(&stuck, "work", i32::MAX).unwrap();
    let stopper = executor.stopper();
    let stopping = thread::spawn(move || {
        thread::sleep(Duration::from_millis(300));
        stopper.stop();
    });
    assert!(matches!(executor.run_to_end(), Err(Error::Stopped)));
    stopping.join().unwrap();
    assert_eq!(executor.failed_thread(), Some(id));
    assert_eq!(executor.run_for(Duration::from_secs(1)).unwrap(), RunOutcome::Reached);
    assert_eq!(executor.get::<i64>(&other, "position").unwrap(), 1000);
}

#[test]
fn many_threads_are_removed_as_they_finish() {
    let mut executor = executor();
    let ids: Vec<_> = (0..100_000).map(|_| executor.spawn_new("Chip$Once", ()).unwrap()).collect();
    for id in ids {
        assert_eq!(executor.tick().unwrap(), Status::Finished(id));
        executor.remove(id).unwrap();
    }
    assert_eq!(executor.tick().unwrap(), Status::Running);
    assert_eq!(executor.threads().len(), 0);
}

#[test]
fn a_native_method_spawns_a_thread() {
    let mut executor = executor();
    let fork = |guest: &mut Guest, (child,): (Object,)| Ok(Executor::spawn_from(guest, &child)?.0 as i64);
    executor.register("Chip$Forking", "fork", fork).unwrap();
    executor.spawn_new("Chip$Forking", ()).unwrap();
    assert_eq!(executor.tick().unwrap(), Status::Finished(ThreadId(1)));
    assert_eq!(executor.get_static::<i64>("Chip$Forking", "child").unwrap(), 1);
    assert_eq!(executor.threads().len(), 2);
}
