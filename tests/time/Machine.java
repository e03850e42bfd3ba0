import java.util.ArrayList;
import java.util.List;

/** A random machine, and the log of what happens in it. A subclass runs it. */
abstract class Machine {
    private static final long CENTURY = 100L * 366 * 24 * 3600;
    static final long FRAME_RATE = 15_625;
    private static final int FRAMES = 12;
    /** A chip ends after so many actions, since the rates differ widely. */
    private static final int FUEL = 2500;

    final Script dice;
    final Script[] scripts;
    final long[][] rates;
    final int family;
    final int[] fuel;
    private final long firstSecond;
    final List<String> log = new ArrayList<>();

    Machine(long seed) {
        dice = new Script(seed * 7919 + 1, 0, 0, 1);
        boolean isCoprime = seed % 8 == 1;
        int chips = isCoprime ? 10 : seed % 16 == 2 ? 70 + dice.below(400) : 1 + dice.below(6) + (seed % 5 == 0 ? 9 : 0);
        family = isCoprime ? 1 : dice.below(4);
        firstSecond = seed % 3 == 1 ? CENTURY : 0;
        int variety = new int[] {0, 2, 30, 400, 1000}[dice.below(5)];
        int mask = dice.below(3) == 0 ? -1 : dice.below(1 << 15);
        scripts = new Script[chips];
        rates = new long[chips][];
        fuel = new int[chips];
        for (int i = 0; i < chips; i++) {
            scripts[i] = new Script(seed * 1000 + i, variety, mask, chips);
            rates[i] = isCoprime ? Script.coprime(i) : dice.rate(family);
            fuel[i] = chips > 20 ? FUEL / 50 : FUEL;
        }
    }

    /** The cycles that a chip sleeps for before it starts on its script. */
    final long sleep(int chip) {
        return firstSecond * rates[chip][0] / rates[chip][1];
    }

    final void note(int chip, long cycle, Object what) {
        log.add(chip + "@" + cycle + " " + what);
    }

    /** Chooses the next action, and tells whether the chip goes on. */
    final boolean next(int chip, long cycle) {
        Script script = scripts[chip];
        script.next();
        note(chip, cycle, script.action);
        return --fuel[chip] > 0 && script.action != Script.Action.END;
    }

    final List<String> run() {
        long line = firstSecond * FRAME_RATE;
        for (int frame = 0; frame < FRAMES; frame++) {
            runUntil(line += dice.below(8));
            for (int chip = 0; chip < scripts.length; chip++) note(chip, cycles(chip), "between");
            if (dice.below(2) == 0) raise(dice.below(Script.SIGNALS));
        }
        return log;
    }

    abstract void runUntil(long line);

    abstract long cycles(int chip);

    abstract void raise(int signal);

    /** With "reference" it compares each machine with that. It prints a hash of all the logs. Arguments: MODE FROM TO */
    public static void main(String[] arguments) {
        long hash = 0, events = 0;
        for (long seed = Long.parseLong(arguments[1]); seed < Long.parseLong(arguments[2]); seed++) {
            List<String> actual = new Scheduled(seed).run();
            List<String> expected = arguments[0].equals("reference") ? new Reference(seed).run() : actual;
            for (int i = 0; i < Math.max(actual.size(), expected.size()); i++) {
                if (i < actual.size() && i < expected.size() && actual.get(i).equals(expected.get(i))) continue;
                throw new AssertionError("seed " + seed + ", event " + i + ":\n" + around(expected, i) + "\n" + around(actual, i));
            }
            hash = hash * 31 + actual.hashCode();
            events += actual.size();
        }
        System.out.println(events + " events, hash " + hash);
    }

    private static List<String> around(List<String> log, int index) {
        return log.subList(Math.max(0, index - 12), Math.min(log.size(), index + 2));
    }
}
