/** What one chip of a random machine does. It depends on the seed alone, so that two schedulers can be compared. */
final class Script {
    enum Action { TICK, YIELD, ADVANCE, SYNC, SYNC_OTHER, AWAIT, AWAIT_TIMED, RAISE, SET_RATE, LOOK, RESET, CANCEL, START, END, STOP }

    private static final Action[] ACTIONS = Action.values();
    private static final long[] COPRIME = {1_000_003, 1_789_773, 3_579_547, 5_369_321, 985_249, 4_194_301, 21_477_271, 44_101, 7_670_453, 33_868_801};
    private static final long[] RELATED = {1_000_000, 2_000_000, 3_000_000, 500_000, 1_500_000, 1_024_000, 3_500_000, 5_250_000};
    static final int SIGNALS = 3;

    private long bits;
    /** In thousandths, how often it does anything but count single cycles. */
    private final int variety;
    /** The actions that it has at all. */
    private final int mask;
    private final int chips;

    Action action;
    long count;
    int other, signal;

    Script(long seed, int variety, int mask, int chips) {
        bits = seed;
        this.variety = variety;
        this.mask = mask;
        this.chips = chips;
    }

    int below(int bound) {
        bits = bits * 6364136223846793005L + 1442695040888963407L;
        return (int) ((bits >>> 33) % bound);
    }

    /** A frequency and a divider. */
    long[] rate(int family) {
        if (family == 0) return new long[] {RELATED[below(RELATED.length)], 1};
        if (family == 1) return new long[] {COPRIME[below(COPRIME.length)], 1};
        if (family == 2) return new long[] {21_477_272, 1 + below(12)};
        return new long[] {1 + below(Integer.MAX_VALUE), 1 + below(2000)};
    }

    static long[] coprime(int index) {
        return new long[] {COPRIME[index], 1};
    }

    void next() {
        action = Action.TICK;
        count = 1;
        if (below(1000) >= variety) return;
        // The later actions are the rarer ones.
        int number = below(1 + below(ACTIONS.length));
        if ((mask >> number & 1) != 0) action = ACTIONS[number];
        count = below(30) == 0 ? below(100_000) : below(12);
        other = below(chips);
        signal = below(SIGNALS);
    }
}
