/** The messages of NullPointerException, from the interpreter and from compiled code. */
public class Nulls {
    static Nulls shared;
    Nulls next;
    int[][] rows = new int[2][];
    long count;

    long count() { return count; }
    static Nulls none() { return null; }

    static long fail(int which, Nulls given, String text, Runnable action) {
        switch (which) {
            case 0: return given.next.count;
            case 1: return given.next.next.count = 3;
            case 2: return given.rows[which - 1][0];
            case 3: return given.rows[1].length + given.count;
            case 4: return shared.count();
            case 5: return none().count() + 1;
            case 6: return text.length();
            case 7: action.run();
            case 8: synchronized (text) { return 1; }
            case 9: throw (RuntimeException) (Object) text;
            case 10: return java.util.Objects.requireNonNull(text).length();
            case 11: throw new NullPointerException("own");
            case 12: System.arraycopy(text, 0, text, 0, 0);
            case 13: ((java.util.function.Consumer<String>) String::trim).accept(text);
            default: return given.count;
        }
    }

    public static void main(String[] arguments) {
        for (int round = 0; round < 200; round++) {
            try {
                fail(round < 100 ? 14 : round % 14, new Nulls(), null, null);
            } catch (NullPointerException e) {
                System.out.println(e);
            }
        }
    }
}
