package cases;

import static kit.Check.*;

import java.io.*;
import java.util.*;
import org.serialthreads.Interruptible;
import org.serialthreads.context.*;
import org.serialthreads.state.*;
import org.serialthreads.time.Scheduler;

/** A thread without its data. With an argument, Java serialisation saves both. */
public final class Alone {
    static final class Dma implements IRunnable, Serializable {
        final int[] memory = new int[4];

        public void run() {
            for (long round = 1; ; round++) fill(memory, round * 1.5);
        }

        @Interruptible
        void fill(int[] target, double value) {
            for (int i = 0; i < target.length; i++) {
                Threads.tick();
                target[i] += (int) value + i;
            }
        }

        String after(int steps) {
            new SerialThreadExecutor(this).execute(steps);
            return Arrays.toString(memory);
        }
    }

    static void aFormatOfOnesOwnMapsTheReferences() {
        Dma saved = new Dma(), loaded = new Dma();
        saved.after(7);
        ThreadState state = ThreadState.capture(saved);
        Object[] references = state.references();
        for (int i = 0; i < references.length; i++) {
            if (references[i] == saved) references[i] = loaded;
            if (references[i] == saved.memory) references[i] = loaded.memory;
        }
        ThreadState.of(state.bytes(), references).restore(loaded);
        System.arraycopy(saved.memory, 0, loaded.memory, 0, saved.memory.length);
        equal(saved.after(9), loaded.after(9), "the future");
    }

    static void whatDoesNotFitChangesNothing() throws IOException {
        Dma saved = new Dma(), target = new Dma();
        saved.after(7);
        target.after(2);
        ThreadState state = ThreadState.capture(saved);
        byte[] damaged = state.bytes(), whole = bytes(SaveState.capture(saved));
        damaged[25] ^= 1;
        Object[] wrong = state.references();
        wrong[Arrays.asList(wrong).indexOf(saved.memory)] = 5;
        fails(() -> ThreadState.of(damaged, state.references()).restore(target), "checksum");
        fails(() -> ThreadState.of(whole).restore(target), "SaveState");
        fails(() -> ThreadState.of(state.bytes()).restore(target), "references, not 0");
        fails(() -> state.restore(target), "Dma cannot go on");
        fails(() -> ThreadState.of(state.bytes(), wrong).restore(saved), "a value does not fit");
        equal(new Dma().after(12), target.after(10), "the target's future");

        Dma timed = new Dma();
        new Scheduler().clock(1).start(timed);
        fails(() -> ThreadState.capture(timed), "on a clock");
    }

    static void serialise() throws IOException, ClassNotFoundException {
        Dma saved = new Dma();
        saved.after(7);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(file)) {
            out.writeObject(saved);
            out.writeObject(ThreadState.capture(saved));
        }
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(file.toByteArray()));
        Dma loaded = (Dma) in.readObject();
        ((ThreadState) in.readObject()).restore(loaded);
        equal(saved.after(9), loaded.after(9), "the future");
    }

    /** Its thread adds 1, 2, 3 and so on. */
    public abstract static class Adder implements IRunnable {
        int sum;

        public Adder() {}

        public void run() {
            for (int n = 1; ; n++) {
                sum += n;
                Threads.tick();
            }
        }
    }

    public static class External extends Adder implements Externalizable {
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeInt(sum);
        }

        public void readExternal(ObjectInput in) throws IOException {
            sum = in.readInt();
        }
    }

    public static final class Extended extends External {
        public void writeExternal(ObjectOutput out) throws IOException {
            super.writeExternal(out);
            out.writeUTF("more");
        }

        public void readExternal(ObjectInput in) throws IOException {
            super.readExternal(in);
            equal("more", in.readUTF(), "what follows the superclass's part");
        }
    }

    public static final class Holding extends External {
        public void run() {
            for (int[] cell = {0}; ; cell[0]++) Threads.tick();
        }
    }

    static final class ByHand extends Adder implements Serializable {
        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeInt(sum);
        }

        private void readObject(ObjectInputStream in) throws IOException {
            sum = in.readInt();
        }
    }

    static final class Replaced extends Adder implements Serializable {
        private Object writeReplace() {
            return "a proxy";
        }
    }

    record Fixed() implements IRunnable, Serializable {
        public void run() {
            Threads.tick();
        }
    }

    static Object copy(Object object) throws IOException, ClassNotFoundException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        new ObjectOutputStream(file).writeObject(object);
        return new ObjectInputStream(new ByteArrayInputStream(file.toByteArray())).readObject();
    }

    static void aClassThatWritesItselfKeepsItsThreadOrFails() throws IOException, ClassNotFoundException {
        for (Adder saved : List.of(new External(), new Extended(), new ByHand())) {
            new SerialThreadExecutor(saved).execute(3);
            Adder loaded = (Adder) copy(saved);
            SerialThread.of(loaded).step();
            equal(10, loaded.sum, saved.getClass().getName());
        }
        for (IRunnable saved : List.of(new Holding(), new Replaced(), new Fixed())) {
            copy(saved);
            SerialThread.of(saved).step();
            fails(() -> copy(saved), saved.getClass().getName(), "ThreadState.capture");
        }
    }

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        if (arguments.length > 0) serialise();
        if (arguments.length > 0) aClassThatWritesItselfKeepsItsThreadOrFails();
        aFormatOfOnesOwnMapsTheReferences();
        whatDoesNotFitChangesNothing();
        System.out.println("checked");
    }
}
