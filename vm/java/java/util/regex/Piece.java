package java.util.regex;

import java.util.function.IntPredicate;

/** A parsed expression, which compiles once it is told what follows it. */
interface Piece {
    Step before(Step rest);

    static Piece test(Step condition) { return rest -> (m, at) -> condition.matches(m, at) && rest.matches(m, at); }
    default Piece then(Piece next) { return rest -> before(next.before(rest)); }

    default Piece or(Piece other) {
        return rest -> {
            Step first = before(rest);
            Step second = other.before(rest);
            return (m, at) -> first.matches(m, at) || second.matches(m, at);
        };
    }

    /** Runs the step with a register changed, and puts the old value back on failure. */
    private static boolean with(int[] registers, int index, int value, Step step, Matcher m, int at) {
        int old = registers[index];
        registers[index] = value;
        if (step.matches(m, at)) return true;
        registers[index] = old;
        return false;
    }

    default Piece captured(int group) {
        return rest -> {
            Step end = (m, at) -> with(m.bounds, 2 * group + 1, at, rest, m, at);
            Step body = before((m, at) -> with(m.bounds, 2 * group, m.entered[group], end, m, at));
            return (m, at) -> with(m.entered, group, at, body, m, at);
        };
    }

    /** Takes the first way to match, and never comes back for another. */
    default Piece atomic() {
        Step alone = before(Matcher::reach);
        return rest -> (m, at) -> alone.matches(m, at) && rest.matches(m, m.reached);
    }

    default Piece lookingAhead(boolean wanted) {
        Step alone = before(Matcher::reach);
        return test((m, at) -> alone.matches(m, at) == wanted);
    }

    default Piece lookingBehind(boolean wanted, int longest) {
        Step alone = before((m, at) -> at == m.behind);
        return test((m, at) -> {
            int outer = m.behind;
            m.behind = at;
            boolean found = false;
            for (int from = at; !found && from >= Math.max(m.from, at - longest); from--) found = alone.matches(m, from);
            m.behind = outer;
            return found == wanted;
        });
    }

    default Piece repeated(int min, int max, boolean greedy, int loop) {
        int count = 2 * loop;
        int start = count + 1;
        return rest -> new Step() {
            final Step body = before(this::decide);
            final Step round = (m, at) -> with(m.counters, start, at, body, m, at);
            final Step begin = (m, at) -> with(m.counters, start, -1, this::decide, m, at);

            public boolean matches(Matcher m, int at) { return with(m.counters, count, 0, begin, m, at); }

            boolean decide(Matcher m, int at) {
                int done = m.counters[count];
                // A round that matched nothing would go on for ever.
                if (done >= max || m.counters[start] == at) return rest.matches(m, at);
                if (done >= min && !greedy && rest.matches(m, at)) return true;
                return with(m.counters, count, done + 1, round, m, at) || done >= min && greedy && rest.matches(m, at);
            }
        };
    }

    /** One character out of a set. Its repetition needs no recursion. */
    final class Single implements Piece {
        private final IntPredicate set;

        Single(IntPredicate set) { this.set = set; }

        private int after(Matcher m, int at) {
            if (at >= m.to) return -1;
            int c = m.text.charAt(at);
            if (Character.isHighSurrogate((char) c)) c = m.text.codePointAt(at);
            return set.test(c) ? at + Character.charCount(c) : -1;
        }

        public Step before(Step rest) { return (m, at) -> (at = after(m, at)) >= 0 && rest.matches(m, at); }

        public Piece or(Piece other) {
            return other instanceof Single single ? new Single(set.or(single.set)) : Piece.super.or(other);
        }

        public Piece repeated(int min, int max, boolean greedy, int loop) {
            return rest -> (m, at) -> {
                int done = 0;
                for (int next;; at = next, done++) {
                    if (!greedy && done >= min && rest.matches(m, at)) return true;
                    if (done == max || (next = after(m, at)) < 0) break;
                }
                for (; greedy && done >= min; done--) {
                    if (rest.matches(m, at)) return true;
                    if (done > 0) at -= Character.charCount(m.text.codePointBefore(at));
                }
                return false;
            };
        }
    }
}
