import java.io.IOException;
import java.io.UncheckedIOException;

/** Exceptions that instructions raise so often that compiled code raises and catches them itself. */
public class Faults {
    interface Attempt { long run(int turn); }

    static class Cell { int value = 5; Cell next; int get() { return value; } }

    static final int[] NUMBERS = {3, 1, 4, 1, 5};
    static final Object[] MIXED = {"text", null, 7, new Cell(), new int[2]};
    static Throwable kept;
    static int effects;

    static int at(int[] array, int index) { return array[index]; }
    static int outer(int[] array, int index) { try { return at(array, index); } finally { effects++; } }
    static synchronized int locked(int divisor) { return 100 / divisor; }
    static Cell cell(int turn) { return turn % 3 == 0 ? null : new Cell(); }

    static long trace(Throwable thrown) {
        long hash = thrown.getClass().getName().hashCode();
        for (StackTraceElement frame : thrown.getStackTrace()) {
            hash = hash * 31 + frame.getLineNumber();
        }
        return hash;
    }

    static final Attempt[] ATTEMPTS = {
        turn -> { try { return NUMBERS[turn % 9 - 2]; } catch (ArrayIndexOutOfBoundsException e) { return -1; } },
        turn -> { try { return at(NUMBERS, turn % 9 - 2); } catch (RuntimeException e) { return e.getMessage().hashCode() + trace(e); } },
        turn -> { try { return outer(turn % 4 == 0 ? null : NUMBERS, turn % 7); } catch (NullPointerException e) { return trace(e); } catch (IndexOutOfBoundsException e) { return effects; } },
        turn -> {
            int step = 0, got = -7;
            try {
                step++;
                got = NUMBERS[turn % 6];
                effects += step++;
                got = NUMBERS[got + turn % 2];
                step++;
            } catch (IndexOutOfBoundsException e) {
                return step * 100 + got + trace(e);
            }
            return step * 1000 + got;
        },
        turn -> {
            try {
                return ((String) MIXED[turn % 5]).length() / (turn & 1);
            } catch (UncheckedIOException e) {
                return 1;
            } catch (ClassCastException e) {
                return e.getMessage().split(" \\(")[0].hashCode();
            } catch (NullPointerException | ArithmeticException e) {
                return trace(e);
            }
        },
        turn -> { try { return locked(turn % 3) + 7L % (turn & 2); } catch (ArithmeticException e) { return Thread.holdsLock(Faults.class) ? 0 : e.getMessage().hashCode() + trace(e); } },
        turn -> {
            Cell local = new Cell();
            try {
                local.value = turn;
                cell(turn).next = null;
                local.value += cell(turn + 1).get();
            } catch (NullPointerException e) {
                local.value *= 3;
            }
            return local.value;
        },
        turn -> { Throwable before = kept; try { NUMBERS[turn + 3] = 1; } catch (Throwable e) { kept = e; } return kept == before ? 1 : 2; },
        turn -> { Integer sum = 0; try { for (int i = turn % 3; ; i++) sum += NUMBERS[i] * 100; } catch (IndexOutOfBoundsException e) { return sum; } },
        turn -> {
            long sum = 0;
            for (int i = -2; i < 12; i++) {
                try { sum += NUMBERS[turn % 8] + NUMBERS[i]; } catch (IndexOutOfBoundsException e) { sum *= 3; }
            }
            return sum;
        },
        turn -> { try { throw turn % 2 == 0 ? null : new IOException(); } catch (Exception e) { return trace(e); } },
        turn -> { try { return NUMBERS[turn % 7]; } catch (NullPointerException e) { return 0; } },
        turn -> { try { return NUMBERS[turn < 60 ? 0 : turn % 7] / (turn < 80 ? 1 : turn % 2); } catch (RuntimeException e) { return trace(e); } },
        turn -> { Object[] texts = turn % 3 == 0 ? null : new String[2]; try { texts[turn % 4] = MIXED[turn % 5]; return 0; } catch (RuntimeException e) { return trace(e); } },
    };

    public static void main(String[] args) {
        for (Attempt attempt : ATTEMPTS) {
            long sum = 0;
            for (int turn = 0; turn < 100; turn++) {
                try {
                    sum = sum * 31 + attempt.run(turn);
                } catch (RuntimeException e) {
                    sum = sum * 37 + trace(e);
                }
            }
            System.out.println(sum + " " + effects);
        }
    }
}
