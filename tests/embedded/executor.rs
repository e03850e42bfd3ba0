use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::LazyLock,
    thread,
    time::Duration,
};

use tickweave::{
    Executor, Status,
    vm::{Array, Error, Guest, Jit, Object, Vm},
};

use crate::support::Project;

const CHIP: &str = r#"
public class Chip implements IRunnable {
    static final StringBuilder LOG = new StringBuilder();
    final String name;
    final int steps;
    Chip(String name, int steps) { this.name = name; this.steps = steps; }
    @Interrupt static void tick() {}
    @Interruptible public void run() {
        for (int i = 0; i < steps; i++) { LOG.append(name).append(i); tick(); }
        if (name.equals("fails")) throw new IllegalStateException("broken");
        while (name.equals("spins")) {}
    }
    static String log() { String log = LOG.toString(); LOG.setLength(0); return log; }

    static class Idle implements IRunnable {
        long count;
        @Interruptible public void run() { while (true) { count++; tick(); } }
    }

    static class Nest implements IRunnable {
        final Steady inner = new Steady(-1);
        final SerialThreadExecutor executor = new SerialThreadExecutor(inner);
        long position;
        @Interruptible public void run() { while (true) { executor.execute(1); position = inner.position; tick(); } }
    }

    /** It has enough yields to lead. */
    static class Leading implements IRunnable {
        long position;
        @Interruptible long next(long i) { position = i; tick(); return i + 1; }
        @Interruptible long six(long i) { return next(next(next(next(next(next(i)))))); }
        @Interruptible public void run() { for (long i = 1;;) i = six(six(six(six(six(six(i)))))); }
    }

    /** It counts its steps in a local, so the field falls behind `steps` if the thread starts again. */
    static class Steady implements IRunnable {
        final int work;
        long steps, position, sum;
        Steady(int work) { this.work = work; }
        static native void call(long position);
        @Interruptible public void run() {
            for (long i = 1;; i++) {
                if (work < 0) call(i);
                for (int j = 0; j < work; j++) sum += Long.toString(j).length();
                steps++;
                position = i;
                tick();
            }
        }
    }

    static class Dice {
        static String roll() {
            return Math.random() + " " + new java.util.Random().nextLong() + " " + new java.util.SplittableRandom().nextInt()
                + " " + java.util.concurrent.ThreadLocalRandom.current().nextInt();
        }
    }

    /** Its state is in locals, in young, old and large objects, and in classes that start late. */
    static class Busy implements IRunnable {
        static class Late { static final long SEED = System.identityHashCode(new Object()) + starts++; }
        static int starts;
        final long[] large = new long[40_000];
        final java.util.Map<Integer, String> recent = new java.util.HashMap<>();
        long checksum;
        @Interruptible public void run() {
            for (int i = 0;; i++) {
                String old = recent.put(i % 500, "n" + checksum);
                checksum = checksum * 31 + (old == null ? 0 : old.hashCode()) + large[i * 7 % large.length]++;
                if (i > 5000) checksum += Late.SEED + "late".length() + starts;
                tick();
            }
        }
    }
}"#;

fn executor(jit: Jit) -> Executor {
    static CLASSES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
        let project = Project::new();
        project.compile("classes", &[], &[("Chip", CHIP)]);
        project.succeeds("rewrite classes -o classes");
        project.contents("classes").into_iter().collect()
    });
    Executor::new(Vm::builder().files(CLASSES.clone()).jit(jit).compile_in_background(false)).unwrap()
}

const MODES: [Jit; 3] = [Jit::Off, Jit::On, Jit::Eager];

fn log(executor: &mut Executor) -> String {
    executor.call_static("Chip", "log", ()).unwrap()
}

#[test]
fn threads_take_turns_finish_and_restart() {
    for mut executor in MODES.map(executor) {
        assert_eq!(executor.tick().unwrap(), Status::Running);
        let [a, b, c] = [("a", 99), ("b", 2), ("c", 99)].map(|chip| executor.spawn_new("Chip", chip).unwrap());
        assert_eq!(executor.tick().unwrap(), Status::Running);
        assert_eq!(log(&mut executor), "a0b0c0");
        assert_eq!(executor.run(5).unwrap(), Status::Finished(b));
        assert_eq!(log(&mut executor), "a1b1c1a2");
        executor.tick().unwrap();
        assert_eq!(log(&mut executor), "c2a3b0");

        let removed = executor.remove(a).unwrap();
        executor.tick().unwrap();
        assert_eq!(log(&mut executor), "c3b1");
        executor.remove(b).unwrap();
        let again = executor.spawn(&removed).unwrap();
        executor.run(2).unwrap();
        assert_eq!(log(&mut executor), "c4a4c5a5");
        assert_eq!(executor.threads().collect::<Vec<_>>(), [c, again]);
        assert!(matches!(executor.remove(a), Err(Error::Usage(_))));
    }
}

#[test]
fn a_failure_names_its_thread_and_line() {
    for mut executor in MODES.map(executor) {
        let [_, fails] = [("a", 99), ("fails", 1)].map(|chip| executor.spawn_new("Chip", chip).unwrap());
        let failure = executor.run(3).unwrap_err();
        assert_eq!(failure.thread, fails);
        assert!(
            failure
                .to_string()
                .starts_with("in the serial thread Chip: java.lang.IllegalStateException: broken\n\tat Chip.")
        );
        assert_eq!(failure.error.exception().unwrap().trace[0].line, Some(10));
        executor.tick().unwrap();
        assert_eq!(log(&mut executor), "a0fails0a1a2fails0");
    }
}

#[test]
fn a_thread_that_never_yields_can_be_stopped() {
    for mut executor in MODES.map(executor) {
        let spins = executor.spawn_new("Chip", ("spins", 1)).unwrap();
        executor.tick().unwrap();
        let stopper = executor.stopper();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(100));
            stopper.stop();
        });
        let failure = executor.tick().unwrap_err();
        assert!(failure.thread == spins && matches!(failure.error, Error::Stopped));
        executor.tick().unwrap();
        assert_eq!(log(&mut executor), "spins0spins0");
    }
}

#[test]
fn a_stop_between_ticks_harms_no_thread() {
    let mut executor = executor(Jit::On);
    executor.spawn_new("Chip", ("a", 99)).unwrap();
    executor.tick().unwrap();
    executor.stopper().stop();
    assert!(matches!(executor.tick().unwrap_err().error, Error::Stopped));
    executor.tick().unwrap();
    assert_eq!(log(&mut executor), "a0a1");
}

#[test]
fn a_stop_keeps_the_place_of_threads_that_yield() {
    for (jit, threads, work) in [(Jit::Off, 2, 3), (Jit::On, 1, 0), (Jit::On, 3, 20), (Jit::Eager, 11, 0)] {
        let mut executor = executor(jit);
        let chips: Vec<_> = (0..threads).map(|_| executor.new_object("Chip$Steady", (work,)).unwrap()).collect();
        chips.iter().for_each(|chip| _ = executor.spawn(chip).unwrap());
        for trial in 0..300 {
            let stopper = executor.stopper();
            let stopping = thread::spawn(move || {
                thread::sleep(Duration::from_micros(trial));
                stopper.stop();
            });
            assert!(matches!(executor.run(u64::MAX).unwrap_err().error, Error::Stopped));
            stopping.join().unwrap();
        }
        let read = |field| chips.iter().map(|chip| executor.get::<i64>(chip, field).unwrap()).collect::<Vec<_>>();
        let steps = read("steps");
        assert_eq!(read("position"), steps, "{jit:?}");
        assert!(steps[0] > 0 && steps.is_sorted_by(|a, b| a >= b) && steps[0] - steps[threads - 1] <= 1, "{steps:?}");
    }
}

#[test]
fn a_stop_ends_a_round_after_the_step_under_way() {
    for mut executor in MODES.map(executor) {
        let chips = [0, -1, 0].map(|work| executor.new_object("Chip$Steady", (work,)).unwrap());
        let threads = chips.each_ref().map(|chip| executor.spawn(chip).unwrap());
        let stopper = executor.stopper();
        let stop_once = move |_: &mut Guest, (position,): (i64,)| {
            if position == 50_000 {
                stopper.stop();
            }
            Ok(())
        };
        executor.register("Chip$Steady", "call", stop_once).unwrap();
        assert_eq!(executor.run(100_000).unwrap_err().thread, threads[1]);
        let positions =
            |executor: &Executor| chips.each_ref().map(|chip| executor.get::<i64>(chip, "position").unwrap());
        assert_eq!(positions(&executor), [50_000, 50_000, 49_999]);
        executor.tick().unwrap();
        assert_eq!(positions(&executor), [50_001, 50_001, 50_000]);
    }
}

#[test]
fn a_panic_in_a_native_method_resets_its_thread() {
    for mut executor in MODES.map(executor) {
        let chip = executor.new_object("Chip$Steady", (-1,)).unwrap();
        executor.spawn(&chip).unwrap();
        let mut calls = 0;
        let panic_once = move |_: &mut Guest, _: (i64,)| {
            calls += 1;
            assert_ne!(calls, 5, "as planned");
            Ok(())
        };
        executor.register("Chip$Steady", "call", panic_once).unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| executor.run(9))).is_err());
        executor.tick().unwrap();
        assert_eq!(executor.get::<i64>(&chip, "position").unwrap(), 1);
    }
}

#[test]
fn a_panic_resets_nested_threads_and_leaves_a_leader_in_its_place() {
    for mut executor in MODES.map(executor) {
        let leader = executor.new_object("Chip$Leading", ()).unwrap();
        let nest = executor.new_object("Chip$Nest", ()).unwrap();
        executor.spawn(&leader).unwrap();
        executor.spawn(&nest).unwrap();
        let panic_late = |_: &mut Guest, (position,): (i64,)| {
            assert_ne!(position, 9000, "as planned");
            Ok(())
        };
        executor.register("Chip$Steady", "call", panic_late).unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| executor.run(20_000))).is_err());
        executor.run(8500).unwrap();
        assert_eq!(executor.get::<i64>(&leader, "position").unwrap(), 17_500);
        assert_eq!(executor.get::<i64>(&nest, "position").unwrap(), 8500);
    }
}

#[test]
fn replays_draw_the_same_random_numbers() {
    let roll = |executor: &mut Executor| executor.call_static::<String>("Chip$Dice", "roll", ()).unwrap();
    let (mut first, mut second) = (executor(Jit::Off), executor(Jit::Off));
    let snapshot = first.snapshot();
    let rolled = roll(&mut first);
    assert_ne!(roll(&mut first), rolled);
    first.restore(&snapshot).unwrap();
    assert_eq!(roll(&mut first), rolled);
    assert_ne!(roll(&mut second), rolled);
}

#[test]
fn only_rewritten_runnables_can_be_spawned() {
    let mut executor = executor(Jit::Off);
    assert!(executor.spawn_new("java.lang.Object", ()).unwrap_err().to_string().contains("does not implement"));
    let project = Project::new();
    project.compile("classes", &[], &[("Chip", CHIP)]);
    let mut executor = Executor::new(Vm::builder().class_path(project.path("classes"))).unwrap();
    let error = executor.spawn_new("Chip$Idle", ()).unwrap_err().to_string();
    assert!(error.contains("rewrit"), "{error}");
}

#[test]
fn a_snapshot_replays_any_number_of_times() {
    let mut results = Vec::new();
    for mut executor in MODES.map(executor) {
        let busy = executor.new_object("Chip$Busy", ()).unwrap();
        executor.spawn(&busy).unwrap();
        let advance = |executor: &mut Executor, rounds| {
            executor.run(rounds).unwrap();
            executor.get::<i64>(&busy, "checksum").unwrap()
        };
        advance(&mut executor, 3000);
        let early = executor.snapshot();
        let middle = advance(&mut executor, 40_000);
        let large: Array<i64> = executor.get(&busy, "large").unwrap();
        let late = executor.snapshot();
        executor.spawn_new("Chip$Idle", ()).unwrap();
        let end = advance(&mut executor, 20_000);
        for _ in 0..2 {
            executor.collect();
            executor.restore(&early).unwrap();
            assert!(executor.slice(&large).unwrap_err().to_string().contains("outdated"));
            assert_eq!(executor.threads().len(), 1);
            assert_eq!(advance(&mut executor, 40_000), middle);
            executor.restore(&late).unwrap();
            assert_eq!(executor.slice(&large).unwrap().iter().sum::<i64>(), 43_000);
            assert_eq!(advance(&mut executor, 20_000), end);
        }
        assert!(self::executor(Jit::Off).restore(&early).is_err());
        results.push((middle, end));
    }
    assert!(results.iter().all(|result| *result == results[0]));
}

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

#[expect(unsafe_code)]
// SAFETY: it passes everything on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's duties are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's duties are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_tick_allocates_nothing() {
    for mut executor in MODES.map(executor) {
        let idle: Object = executor.new_object("Chip$Idle", ()).unwrap();
        executor.spawn(&idle).unwrap();
        let mut measure = || {
            let before = (ALLOCATIONS.get(), executor.stats().heap.allocated);
            (0..20_000).for_each(|_| _ = executor.tick().unwrap());
            (ALLOCATIONS.get() - before.0, executor.stats().heap.allocated - before.1)
        };
        assert_ne!(measure(), (0, 0));
        assert_eq!(measure(), (0, 0));
        assert_eq!(executor.get::<i64>(&idle, "count").unwrap(), 40_000);
    }
}
