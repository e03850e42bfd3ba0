package other;

/** A class in another top package, with a static field that a machine writes. */
public final class Tally {
    public static int count;
}
