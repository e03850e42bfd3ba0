package kit;

/** A small machine, which is its own root. A restore must give it the future that it had. */
public abstract class Case {
    protected int steps;

    /** Changes it, and tells all that can be seen of it. */
    protected abstract String step();

    public final String run(int count) {
        StringBuilder seen = new StringBuilder();
        for (int i = 0; i < count; i++, steps++) seen.append(step()).append(" | ");
        return seen.toString();
    }
}
