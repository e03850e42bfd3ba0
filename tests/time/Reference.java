import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** The machine on the plainest scheduler there is: exact fractions, and a search for the earliest chip at each step. */
final class Reference extends Machine {
    private static final long NEVER = Long.MAX_VALUE;

    private record Time(BigInteger numerator, BigInteger denominator) implements Comparable<Time> {
        static Time of(long count, long frequency, long divider) {
            return new Time(BigInteger.valueOf(count).multiply(BigInteger.valueOf(divider)), BigInteger.valueOf(frequency));
        }

        Time plus(Time other) {
            return new Time(numerator.multiply(other.denominator).add(other.numerator.multiply(denominator)), denominator.multiply(other.denominator));
        }

        Time reduced() {
            BigInteger common = numerator.gcd(denominator);
            return new Time(numerator.divide(common), denominator.divide(common));
        }

        @Override
        public int compareTo(Time other) {
            return numerator.multiply(other.denominator).compareTo(other.numerator.multiply(denominator));
        }
    }

    private final class Chip {
        final int number;
        long frequency, divider;
        /** Where the present rate has begun. */
        long firstCycle;
        Time firstTime = Time.of(0, 1, 1);
        /** Where it is, or will go on. */
        long cycle;
        boolean hasThread = true, hasSlept;
        /** What it awaits, or -1. */
        int signal = -1;
        long since;
        boolean isTimed, wasRaised;

        Chip(int number) {
            this.number = number;
            frequency = rates[number][0];
            divider = rates[number][1];
        }

        Time at(long count) {
            return firstTime.plus(Time.of(count - firstCycle, frequency, divider));
        }

        /** Its first cycle at or after a time. */
        long from(Time time) {
            Time gap = time.plus(new Time(firstTime.numerator.negate(), firstTime.denominator));
            BigInteger period = gap.denominator.multiply(BigInteger.valueOf(divider));
            BigInteger count = gap.numerator.multiply(BigInteger.valueOf(frequency)).add(period).subtract(BigInteger.ONE).divide(period);
            return firstCycle + count.max(BigInteger.ZERO).longValueExact();
        }

        boolean isBefore(Chip other, long otherCycle) {
            int sign = at(cycle).compareTo(other.at(otherCycle));
            return sign != 0 ? sign < 0 : number < other.number;
        }

        void step() {
            if (signal >= 0 && isTimed) note(number, 0, wasRaised);
            signal = -1;
            if (!hasSlept) {
                hasSlept = true;
                cycle += sleep(number);
                return;
            }
            while ((hasThread = next(number, cycle)) && act(scripts[number], chips[scripts[number].other])) {}
        }

        /** Returns false if it gives way. */
        boolean act(Script script, Chip other) {
            boolean isControlled = other != this && other.hasThread;
            switch (script.action) {
                case TICK, YIELD, SYNC -> {
                    cycle += script.action == Script.Action.TICK ? script.count : script.action == Script.Action.YIELD ? 1 : 0;
                    return false;
                }
                case SYNC_OTHER -> {
                    return !isControlled || isBefore(other, other.signal < 0 ? other.cycle : other.since) && at(cycle).compareTo(horizon) < 0;
                }
                case AWAIT, AWAIT_TIMED -> {
                    await(script);
                    return false;
                }
                case ADVANCE -> cycle += script.count;
                case RAISE -> raise(script.signal);
                case SET_RATE -> other.setRate(script.rate(family));
                case LOOK -> note(other.number, cycles(other.number), "seen");
                case RESET -> {
                    if (isControlled) other.leaveWait(other.from(now()));
                }
                case CANCEL -> {
                    if (isControlled) other.leaveWait(Math.min(other.signal < 0 ? other.cycle : other.since, other.from(now())));
                    other.hasThread &= !isControlled;
                }
                case START -> {
                    if (!other.hasThread) other.cycle = Math.max(other.cycle, other.from(now()));
                    other.hasThread = true;
                }
                default -> {}
            }
            return true;
        }

        void await(Script script) {
            signal = script.signal;
            isTimed = script.action == Script.Action.AWAIT_TIMED;
            since = cycle;
            cycle = isTimed ? since + script.count : NEVER;
            wasRaised = false;
            for (Time raise : raises.get(signal)) {
                if (raise.compareTo(at(since)) > 0) wake(raise);
            }
        }

        void wake(Time raise) {
            long first = Math.max(since, from(raise));
            wasRaised |= first <= cycle;
            cycle = Math.min(cycle, first);
        }

        void leaveWait(long newCycle) {
            signal = -1;
            cycle = newCycle;
        }

        void setRate(long[] rate) {
            if (!hasSlept || Time.of(1, rate[0], rate[1]).compareTo(Time.of(1, frequency, divider)) == 0) return;
            long first = from(now());
            if (signal >= 0) first = since = Math.min(Math.max(first, since), cycle);
            else if (hasThread) first = Math.min(first, cycle);
            else first = cycle = Math.max(first, cycle);
            firstTime = at(first).reduced();
            firstCycle = first;
            frequency = rate[0];
            divider = rate[1];
        }
    }

    private final Chip[] chips = new Chip[scripts.length];
    private final List<List<Time>> raises = new ArrayList<>();
    private Time horizon = Time.of(0, 1, 1);
    private Chip running;

    Reference(long seed) {
        super(seed);
        for (int i = 0; i < chips.length; i++) chips[i] = new Chip(i);
        while (raises.size() < Script.SIGNALS) raises.add(new ArrayList<>());
    }

    private Time now() {
        return running == null ? horizon : running.at(running.cycle);
    }

    @Override
    void runUntil(long line) {
        horizon = Time.of(line, FRAME_RATE, 1);
        for (;;) {
            running = null;
            for (Chip chip : chips) {
                if (chip.hasThread && chip.cycle != NEVER && (running == null || chip.isBefore(running, running.cycle))) running = chip;
            }
            if (running == null || now().compareTo(horizon) >= 0) break;
            running.step();
        }
        running = null;
    }

    @Override
    long cycles(int number) {
        Chip chip = chips[number];
        if (chip.hasThread && chip.signal < 0) return chip.cycle;
        long present = chip.from(now());
        if (chip.at(present).compareTo(now()) > 0) present--;
        return chip.signal < 0 ? Math.max(present, chip.cycle) : Math.min(Math.max(present, chip.since), chip.cycle);
    }

    @Override
    void raise(int signal) {
        raises.get(signal).add(now());
        for (Chip chip : chips) {
            if (chip.hasThread && chip.signal == signal) chip.wake(now());
        }
    }
}
