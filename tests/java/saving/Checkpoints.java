package saving;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThread;
import org.serialthreads.state.SaveState;

/**
 * Saves a program's threads at random moments of one run. Another run of it, perhaps under another strategy and engine,
 * resets the threads at those moments and loads the files. So it ends as the first did only if the files are right.
 */
public final class Checkpoints {
    private static final int MOST = 12;

    private static Random dice;
    private static List<String> states;
    private static boolean isLoading;
    private static int reached, moments;

    private Checkpoints() {}

    /** Takes a program's name, and to load, an equals sign and what {@link #states} gave. Gives the name. */
    public static String begin(String argument) {
        String[] parts = argument.split("=", -1);
        dice = new Random(parts[0].hashCode());
        isLoading = parts.length > 1;
        states = isLoading ? Arrays.asList(parts[1].split(",")) : new ArrayList<>();
        reached = moments = 0;
        return parts[0];
    }

    public static String states() {
        return String.join(",", states);
    }

    /** Marks a moment between steps. The later it is, the less likely it is taken. */
    public static void reach(IRunnable[] threads, Class<?> further) {
        if (dice.nextInt(2 + moments++ / 3) != 0 || reached == MOST) return;
        for (IRunnable thread : threads) {
            if (SerialThread.of(thread).state() == SerialThread.State.RUNNING) return;
        }
        try {
            if (isLoading) {
                for (IRunnable thread : threads) SerialThread.of(thread).reset();
                SaveState.read(new ByteArrayInputStream(bytes(states.get(reached++)))).restore(threads, further);
            } else {
                ByteArrayOutputStream file = new ByteArrayOutputStream();
                SaveState.capture(threads, further).write(file);
                states.add(text(file.toByteArray()));
                reached++;
            }
        } catch (IOException | RuntimeException e) {
            throw new AssertionError(e.toString(), e);
        }
    }

    private static String text(byte[] bytes) {
        StringBuilder text = new StringBuilder();
        for (byte value : bytes) text.append((char) ('a' + (value >> 4 & 15))).append((char) ('a' + (value & 15)));
        return text.toString();
    }

    private static byte[] bytes(String text) {
        byte[] bytes = new byte[text.length() / 2];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (text.charAt(2 * i) - 'a' << 4 | text.charAt(2 * i + 1) - 'a');
        return bytes;
    }
}
