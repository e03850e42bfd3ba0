package cases;

import static kit.Check.*;

import java.io.*;
import java.util.*;
import kit.Case;
import org.serialthreads.state.SaveState;

/** Streams over memory. */
public final class Tapes {
    static final class Tape extends ByteArrayInputStream {
        int rewinds;

        Tape(byte[] bytes) {
            super(bytes, 1, 20);
        }
    }

    public static final class Streams extends Case {
        final byte[] recording = "abcdefghijklmnopqrstuvwxyz".getBytes();
        final InputStream plain = new ByteArrayInputStream(recording);
        final ByteArrayOutputStream punched = new ByteArrayOutputStream();
        final DataOutputStream punch = new DataOutputStream(punched);
        final StringWriter paper = new StringWriter();
        DataInputStream reader;
        Tape tape;

        protected String step() {
            if (tape == null) reader = new DataInputStream(tape = new Tape(recording));
            try {
                recording[steps + 1]++;
                punch.writeShort(plain.read());
                paper.write(reader.readByte());
                if (steps == 1) tape.mark(0);
                if (steps == 4) tape.reset();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return Arrays.toString(punched.toByteArray()) + punch.size() + paper + tape.available() + tape.rewinds++;
        }
    }

    public static void main(String[] arguments) throws IOException {
        for (int before = 0; before <= 3; before++) Main.check(Streams::new, before);
        for (Object hidden : List.of(new StringReader(""), new BufferedInputStream(new Tape(new byte[1])))) {
            fails(() -> SaveState.capture((Object) new Object[] {hidden}), hidden.getClass().getName(), "transient");
        }
        System.out.println("checked");
    }
}
