package cases;

import static kit.Check.*;

import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.zip.*;
import kit.Case;
import org.serialthreads.state.SaveState;

/**
 * {@code Fuzz COUNT SECONDS}: until it has reached both, changes files behind their checksums. Each must be taken, or
 * be refused with nothing changed.
 */
public final class Fuzz {
    public static void main(String[] arguments) throws Exception {
        long count = Long.parseLong(arguments[0]), slowest = 0;
        long end = System.nanoTime() + Long.parseLong(arguments[1]) * 1_000_000_000;
        List<byte[]> bodies = new ArrayList<>();
        List<SaveState> clean = new ArrayList<>();
        List<String> futures = new ArrayList<>();
        Case[] machines = Main.machines();
        for (Case machine : machines) {
            machine.run(Main.BEFORE);
            SaveState state = SaveState.capture(machine);
            byte[] file = bytes(state);
            bodies.add(new InflaterInputStream(new ByteArrayInputStream(file, 20, file.length - 20), new Inflater(true))
                            .readAllBytes());
            clean.add(state);
            futures.add(machine.run(2));
            state.restore(machine);
        }
        long[] outcomes = new long[3];
        for (long seed = Long.getLong("seed", 0); seed < count || System.nanoTime() < end; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int which = random.nextInt(machines.length), outcome = 0;
            byte[] body = bodies.get(which).clone();
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) body = change(body, random);
            byte[] file = wrap(body, random);
            long start = processorTime();
            try {
                SaveState state = read(file);
                outcome = 1;
                state.restore(machines[which]);
                outcome = 2;
            } catch (IOException refused) {
                that(outcome == 0, "seed " + seed);
            } catch (IllegalStateException refused) {
                // A file can make a key contain itself, so that the program's hashCode overflows the stack.
                Throwable cause = refused.getCause();
                boolean isFault = cause instanceof Error && !(cause instanceof StackOverflowError);
                that(outcome == 1 && !isFault, "seed " + seed + ": " + refused);
                equal(futures.get(which), machines[which].run(2), "seed " + seed + ": " + refused);
            } catch (RuntimeException | Error e) {
                throw new AssertionError("seed " + seed, e);
            }
            outcomes[outcome]++;
            try {
                if (outcome > 0) clean.get(which).restore(machines[which]);
            } catch (IllegalStateException refused) {
                throw new AssertionError("seed " + seed + " has left a machine that cannot be rewound", refused);
            }
            slowest = Math.max(slowest, processorTime() - start);
        }
        System.out.println(outcomes[0] + " unreadable, " + outcomes[1] + " refused, " + outcomes[2]
                + " restored, slowest " + slowest / 1_000_000 + " ms");
    }

    static long processorTime() {
        return java.lang.management.ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    static byte[] change(byte[] body, SplittableRandom random) {
        int at = random.nextInt(body.length), from = random.nextInt(body.length),
            length = Math.min(random.nextInt(24), body.length - Math.max(at, from));
        switch (random.nextInt(8)) {
            case 0 -> body[at] = (byte) random.nextInt();
            case 1 -> body[at] ^= (byte) (1 << random.nextInt(8));
            case 2 -> System.arraycopy(body, from, body, at, length);
            case 3 -> {
                // A large number in place of a small one.
                byte[] longer = new byte[body.length + random.nextInt(10)];
                Arrays.fill(longer, (byte) 0xFF);
                System.arraycopy(body, 0, longer, 0, at);
                System.arraycopy(body, at, longer, at + longer.length - body.length, body.length - at);
                return longer;
            }
            case 4 -> body[at] = 0;
            default -> body[at] += (byte) (2 * random.nextInt(-4, 5));
        }
        return body;
    }

    static byte[] wrap(byte[] body, SplittableRandom random) {
        Deflater deflater = new Deflater(random.nextInt(2), true);
        deflater.setInput(body);
        deflater.finish();
        byte[] file = new byte[2 * body.length + 100];
        int packed = deflater.deflate(file, 20, file.length - 24);
        deflater.end();
        ByteBuffer buffer =
                ByteBuffer.wrap(file).putLong(0x895457530D0A1A0AL).putInt(1).putInt(body.length).putInt(packed);
        if (random.nextInt(20) == 0) file[8 + random.nextInt(12 + packed)] ^= (byte) (1 << random.nextInt(8));
        CRC32 checksum = new CRC32();
        checksum.update(file, 0, 20 + packed);
        buffer.putInt(20 + packed, (int) checksum.getValue());
        return Arrays.copyOf(file, 24 + packed);
    }
}
