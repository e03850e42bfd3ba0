//! `Generator<T>`, on both engines.

use crate::{Project, T, strategies};

#[test]
fn generators_are_lazy_independent_and_can_recurse_and_fail() {
    let main = "import java.util.*; public class Main {
        static class Moves extends Generator<String> {
            @Interruptible void move(int discs, char from, char to, char via) {
                if (discs == 0) return;
                move(discs - 1, from, via, to);
                emit(\"\" + from + to);
                move(discs - 1, via, to, from);
            }
            public void run() { move(2, 'a', 'c', 'b'); }
        }
        public static void main(String[] args) {
            Moves moves = new Moves();
            for (String first : moves) for (String second : moves) if (first.compareTo(second) < 0) t.T.say(first + second);

            Iterator<Long> fibonacci = new Generator<Long>() {
                public void run() { for (long a = 0, b = 1; ; b += a, a = b - a) { t.T.tick(); emit(a); t.T.say('+'); } }
            }.iterator();
            t.T.say(fibonacci.next() + \" \" + fibonacci.next() + \" \" + (fibonacci.hasNext() && fibonacci.hasNext()));

            Iterator<String> failing = new Generator<String>() {
                public void run() { emit(null); for (String move : moves) { emit(move); throw new IllegalStateException(\"failed\"); } }
            }.iterator();
            try { for (;;) t.T.say(failing.next()); } catch (IllegalStateException e) { t.T.say(e.getMessage()); }
            try { failing.next(); } catch (NoSuchElementException e) { t.T.say(\"ended\"); }
            try { t.T.drive(moves); } catch (IllegalStateException e) { t.T.say(e.getMessage().contains(\"outside\")); }
        }
    }";
    let expected = "abac abbc acbc + + 0 1 true null ab failed ended true ";
    let project = Project::new();
    project.compile("classes", &[], &[T, ("app/Main", main)]);
    for strategy in strategies() {
        project.succeeds(&format!("rewrite classes -o out.jar {strategy}"));
        assert_eq!(project.java(&["out.jar"], &["app.Main"]), expected, "{strategy}");
        assert_eq!(project.succeeds("run --classpath out.jar app.Main"), expected, "{strategy}");
    }
}
