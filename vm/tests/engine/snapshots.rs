//! Compiled code across a restore that undoes the initialisation of a class.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use vm::Vm;

use crate::support::{Classes, ENGINES};

const SOURCE: &str = "
public class Machine {
    static int initializations;
    /** The host's answer, which no snapshot has. */
    static native int outside();
    static class Late {
        static final int SIZE = outside();
        static final int[] TABLE = new int[SIZE];
        static final Object SHAPE = SIZE % 2 == 0 ? new StringBuilder(\"even\") : (Object) \"odd\";
        static int calls;
        static { initializations++; for (int i = 0; i < SIZE; i++) TABLE[i] = i * i; }
        static int next(int i) { calls++; return TABLE[i % TABLE.length] + 1000 / (i - 777); }
    }
    static class Made { static { initializations += 10; } int one = 1; }
    static long run(int turns, int from) {
        long sum = 0;
        for (int i = 0; i < turns; i++) {
            sum += i;
            if (i < from) continue;
            try { sum += Late.next(i); } catch (ArithmeticException e) { sum += e.getStackTrace()[1].getLineNumber(); }
            sum += Late.SIZE + Late.TABLE[1] + Late.SHAPE.toString().length() + new Made().one + Late.calls;
            sum += \"late literal\".charAt(i & 7) + Made.class.getName().length() + Long.valueOf(i & 3).hashCode();
        }
        return sum * 100 + initializations;
    }
}";

/// Gives the results, and the compilations during the last replay in which the constants stay the same.
fn replay(mut vm: Vm) -> (Vec<i64>, u64) {
    static SIZE: AtomicI32 = AtomicI32::new(0);
    vm.register("Machine", "outside", |_, ()| Ok(SIZE.load(Relaxed))).unwrap();
    let mut results = Vec::new();
    let mut run = |vm: &mut Vm, turns: i32, from: i32| {
        results.push(vm.call_static::<i64>("Machine", "run", (turns, from)).unwrap());
    };
    SIZE.store(8, Relaxed);
    run(&mut vm, 10, 10);
    let early = vm.snapshot();
    (0..3000).for_each(|round| run(&mut vm, 40, round % 20));
    let (late, mut recompiled) = (vm.snapshot(), 0);
    // What runs once in each replay, as the initialisers do, becomes hot in the first ones.
    for from in [0, 50, 5].repeat(20) {
        let before = vm.stats().compilations;
        vm.restore(&early).unwrap();
        (0..3).for_each(|_| run(&mut vm, 40, from));
        vm.restore(&early).unwrap();
        vm.restore(&late).unwrap();
        run(&mut vm, 40, from);
        recompiled = vm.stats().compilations - before;
    }
    // Compiled code leaves from within a call that the restore has unlinked.
    vm.restore(&early).unwrap();
    vm.restore(&late).unwrap();
    run(&mut vm, 800, 0);
    for size in [3, 20, 8] {
        SIZE.store(size, Relaxed);
        vm.restore(&early).unwrap();
        (0..300).for_each(|round| run(&mut vm, 40, round % 20));
        vm.restore(&late).unwrap();
        run(&mut vm, 40, 0);
    }
    (results, recompiled)
}

#[test]
fn a_restore_keeps_compiled_code_right() {
    let classes = Classes::compile(&[("Machine", SOURCE)]);
    let [expected, compiled @ ..] =
        ENGINES.map(|(engine, configure)| (engine, replay(configure(classes.vm()).build().unwrap())));
    for (engine, (results, recompiled)) in compiled {
        assert!(results == expected.1.0, "{engine}");
        // The others compile in the background, or compile the initialisers.
        assert!(engine != "hasty" || recompiled == 0, "{recompiled}");
    }
}
