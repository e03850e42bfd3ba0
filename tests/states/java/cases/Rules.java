package cases;

import static kit.Check.*;

import java.io.*;
import java.util.*;
import org.serialthreads.Interruptible;
import org.serialthreads.context.*;
import org.serialthreads.state.*;

/** Which objects a restore uses, and what it refuses. */
public final class Rules {
    static final class Chip {
        final byte[] ram = new byte[4];
        int register;
        transient String label;
    }

    record Palette(int[] colours) {}

    static final class Standard {
        final String name;
        final int[] lines;

        Standard(String name, int lines) {
            this.name = name;
            this.lines = new int[] {lines};
        }
    }

    static final class Standards {
        static final Standard PAL = new Standard("PAL", 312), NTSC = new Standard("NTSC", 263);
    }

    static final class Board {
        Chip active;
        final Chip[] chips = {new Chip(), new Chip()};
        Chip socket = new Chip();
        final Map<String, Chip> named = new LinkedHashMap<>();
        byte[] front = new byte[1], back = front;
        final Palette palette = new Palette(new int[1]);
        Standard standard = Standards.PAL;
        Object anything;
    }

    static void objectsKeepTheirPlaces() throws IOException {
        Board saved = new Board(), target = new Board();
        saved.active = saved.chips[1];
        saved.active.register = 7;
        saved.active.label = "saved";
        saved.back = new byte[] {5};
        saved.palette.colours[0] = 3;
        saved.standard = Standards.NTSC;
        for (String name : List.of("a", "b")) saved.named.put(name, new Chip());
        saved.named.get("a").register = 9;
        target.active = target.chips[0];
        target.chips[1].label = "target";
        for (String name : List.of("b", "a")) target.named.put(name, new Chip());
        Chip second = target.chips[1], socket = target.socket, a = target.named.get("a");
        Palette palette = target.palette;
        byte[] ram = second.ram;
        stored(saved).restore(target);
        that(target.chips[1] == second && target.active == second && second.register == 7 && second.ram == ram,
                "the final field decides");
        that(target.socket == socket && target.palette == palette && palette.colours[0] == 3, "objects are used again");
        that(target.named.get("a") == a && a.register == 9, "values go by their keys");
        that(target.front != target.back && target.front[0] == 0 && target.back[0] == 5,
                "one array does not stand for two");
        equal("target", second.label, "a transient field stays");
        that(Standards.PAL.lines[0] == 312 && Standards.PAL.name.equals("PAL") && target.standard.lines[0] == 263,
                "a shared constant stays");
        stored(saved, Standards.class).restore(target);
        that(target.standard == Standards.NTSC, "a constant of a class that is a root is itself");
    }

    static PrintStream printer() {
        return new PrintStream(new ByteArrayOutputStream());
    }

    static void aRewindBringsBackTheSameObjects() {
        Board board = new Board();
        Chip socket = board.socket;
        OutputStream stream = printer();
        board.anything = stream;
        SaveState state = SaveState.capture(board);
        board.socket = new Chip();
        board.anything = null;
        state.restore(board);
        that(board.socket == socket && board.anything == stream, "the same objects");
    }

    static final class Jobs {
        final Object log;
        Runnable next;
        int count;

        Jobs(Object log) {
            this.log = log;
        }
        void up() {
            count++;
        }
        void down() {
            count--;
        }
    }

    static void wiringIsMatchedOrNamed() throws IOException {
        Jobs saved = new Jobs(printer()), target = new Jobs(System.err);
        saved.count = 5;
        stored(saved).restore(target);
        that(target.log == System.err && target.count == 5, "the target's stream stays");
        stored(new Jobs(new Chip())).restore(target);
        that(target.log == System.err, "also where the state has none");
        fails(() -> stored(saved).restore(new Jobs(null)), "Rules$Jobs.log", "PrintStream", "wiring");

        saved.next = saved::up;
        target.next = target::down;
        fails(() -> stored(saved).restore(target), "Rules$Jobs.next", "::up");
        equal(0, target.count, "nothing has changed");
        SaveState.capture(saved).restore(target);
        target.next.run();
        that(target.count == 6 && saved.count == 5, "in memory, a lambda is made for the new machine");
        fails(() -> SaveState.capture(System.out), "wiring");
    }

    static void anObjectInAnotherPlaceFindsItsWiring() throws IOException {
        Board saved = new Board(), target = new Board();
        Jobs spare = new Jobs(printer()), second = new Jobs(printer());
        saved.anything = new Jobs(printer());
        target.anything = new Object[] {spare};
        stored(saved).restore(target);
        that(((Jobs) target.anything).log == spare.log, "the only one of its class lends it");
        target.anything = new Object[] {spare, second};
        fails(() -> stored(saved).restore(target), "Rules$Board.anything.log", "wiring");
        saved.anything = List.of(saved.anything, new Jobs(printer()));
        target.anything = spare;
        fails(() -> stored(saved).restore(target), "Rules$Board.anything[1].log", "wiring");
    }

    static final class Counting extends ArrayList<Integer> {
        public boolean add(Integer value) {
            return super.add(value + 1);
        }
    }

    static void dataThatCannotBeSavedIsNamed() {
        Board board = new Board();
        List<Integer> list = new LinkedList<>(List.of(1, 2, 3));
        Properties defaults = new Properties();
        defaults.setProperty("model", "PAL");
        for (Object data : List.of(list.subList(0, 1), list.stream().iterator(), ((Deque<?>) list).descendingIterator(),
                     new Counting(), new TreeMap<>().headMap(1), new StringJoiner(""), new java.util.zip.CRC32C(),
                     new Properties(defaults), java.nio.IntBuffer.allocate(1), SaveState.capture(new Chip()))) {
            board.anything = new Object[] {null, data};
            fails(() -> SaveState.capture(board), "Cannot save cases.Rules$Board.anything[1]", "transient");
        }
    }

    static final class Picky implements StateHook {
        static int shared;
        final Set<String> names = new HashSet<>();
        int value;
        transient int twice;
        transient boolean refuses;

        public void restoreState(Object saved) {
            if (refuses && value == 1) throw new IllegalStateException("not that one");
            twice = 2 * value;
        }
    }

    static void aFailureInTheProgramsCodeIsUndone() throws IOException {
        Picky picky = new Picky();
        Picky.shared = picky.value = 1;
        for (SaveState state : List.of(SaveState.capture(picky), stored(picky))) {
            Picky.shared = picky.value = 2;
            picky.names.add("later");
            picky.refuses = true;
            fails(() -> state.restore(picky), "Rules$Picky", "not that one");
            that(Picky.shared == 2 && picky.value == 2 && picky.twice == 4 && picky.names.contains("later"), "undone");
        }
    }

    static void rootsMustFit() throws IOException {
        SaveState state = stored(new Chip(), new int[2]);
        fails(() -> state.restore(new Chip()), "2 objects as roots, not 1");
        fails(() -> state.restore(new Board(), new int[2]), "root 0", "Rules$Chip", "Rules$Board");
        fails(() -> state.restore(new Chip(), new int[3]), "another size");
    }

    static void aFileMakesOnlyTheProgramsClasses() throws IOException {
        Board board = new Board();
        board.anything = new other.Gadget();
        SaveState state = stored(board);
        fails(() -> state.restore(new Board()), "other.Gadget", "further root");
        state.restore(board = new Board(), other.Gadget.class);
        that(board.anything instanceof other.Gadget, "a root lets it in");
    }

    static void nestedSetsCannotTakeForEver() throws IOException {
        Set<Object> root = new HashSet<>(), a = root, b = new HashSet<>();
        for (int i = 0; i < 60; i++) {
            Set<Object> c = new HashSet<>(Set.of("c")), d = new HashSet<>();
            for (Set<Object> each : List.of(a, b)) Collections.addAll(each, c, d);
            a = c;
            b = d;
        }
        Board board = new Board();
        board.anything = root;
        fails(() -> stored(board).restore(new Board()), "too much work");
    }

    static final class Walker {
        final Set<Chip> chips = new HashSet<>();
        Iterator<Chip> iterator;
    }

    static void anIteratorOutlivesAnotherHashOrder() throws IOException {
        Walker saved = new Walker();
        for (int i = 0; i < 50; i++) saved.chips.add(new Chip());
        saved.iterator = saved.chips.iterator();
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < 10; i++) saved.iterator.next().register ++;
            SaveState state = stored(saved);
            state.restore(saved = new Walker());
        }
        saved.iterator.remove();
        while (saved.iterator.hasNext()) saved.iterator.next().register ++;
        that(saved.chips.size() == 49 && saved.chips.stream().allMatch(chip -> chip.register == 1),
                "each is visited once");
    }

    static final class Reader {
        static final Iterator<Integer> SHARED = new ArrayList<>(List.of(1, 2)).iterator();
    }

    static void anIteratorInAConstantIsRefused() {
        fails(() -> SaveState.capture(Reader.class).restore(Reader.class), "Rules$Reader.SHARED", "cannot be replaced");
        fails(() -> stored(Reader.class).restore(Reader.class), "Rules$Reader.SHARED", "cannot be replaced");
    }

    static final class Counters {
        static final int[] HITS = {0};
        static int count = 5;
    }

    /** Its initialiser has an effect outside it. */
    static final class Loud {
        static int count = ++Picky.shared;
    }

    static final class Counter {
        int count() {
            return ++Counters.count + ++Counters.HITS[0] + other.Tally.count++;
        }
    }

    static final class LoudCounter {
        void count() {
            Loud.count++;
        }
    }

    static void staticFieldsThatTheMachineWritesAreRewound() throws IOException {
        Counter counter = new Counter();
        for (SaveState state : List.of(SaveState.capture(counter), stored(counter))) {
            equal(7, counter.count(), "from their first values");
            state.restore(counter);
        }
        equal(7, counter.count(), "from their first values");

        LoudCounter loud = new LoudCounter();
        int before = Picky.shared;
        SaveState early = SaveState.capture(loud), earlyFile = stored(loud);
        for (SaveState state : List.of(early, earlyFile)) state.restore(loud);
        equal(before, Picky.shared, "the class is not initialised");
        loud.count();
        for (SaveState state : List.of(early, earlyFile)) fails(() -> state.restore(loud), "Rules$Loud:", "as a root");
        SaveState late = SaveState.capture(loud);
        loud.count();
        late.restore(loud);
        equal(before + 2, Loud.count, "once it is");
    }

    static final class Saver implements IRunnable {
        @Interruptible
        public void run() {
            fails(() -> SaveState.capture(this), "Rules$Saver", "step");
        }
    }

    static void filesAreChecked() throws IOException {
        byte[] file = bytes(SaveState.capture(new Board()));
        for (int length = 0; length < file.length; length++) {
            byte[] part = Arrays.copyOf(file, length), damaged = file.clone();
            fails(() -> read(part), "truncated");
            damaged[length] ^= 0x10;
            fails(() -> read(damaged), length < 8 ? "not a save state" : "The save state ");
        }
        fails(() -> SaveState.read(new ByteArrayInputStream(file), 100), "limit is 100");
        InputStream embedded = new ByteArrayInputStream(Arrays.copyOf(file, file.length + 3));
        SaveState.read(embedded);
        equal(3, embedded.available(), "what follows the state is left");
        file[11] = 2;
        fails(() -> read(file), "version 2", "newer");
    }

    static void aLongListNeedsNoStack() throws IOException {
        Board saved = new Board(), target = new Board();
        Data.Link first = null;
        Object nested = null;
        for (int i = 0; i < 30_000; i++) {
            Data.Link link = new Data.Link(i);
            link.next = first;
            first = link;
            nested = Optional.ofNullable(nested);
        }
        saved.anything = List.of(first, nested);
        stored(saved).restore(target);
        int length = 0;
        for (Data.Link link = (Data.Link) ((List<?>) target.anything).get(0); link != null; link = link.next) length++;
        equal(30_000, length, "the length");
    }

    public static void main(String[] arguments) throws IOException {
        objectsKeepTheirPlaces();
        aRewindBringsBackTheSameObjects();
        wiringIsMatchedOrNamed();
        anObjectInAnotherPlaceFindsItsWiring();
        dataThatCannotBeSavedIsNamed();
        aFailureInTheProgramsCodeIsUndone();
        rootsMustFit();
        aFileMakesOnlyTheProgramsClasses();
        nestedSetsCannotTakeForEver();
        anIteratorOutlivesAnotherHashOrder();
        anIteratorInAConstantIsRefused();
        staticFieldsThatTheMachineWritesAreRewound();
        filesAreChecked();
        aLongListNeedsNoStack();
        new SerialThreadExecutor(new Saver()).execute();
        System.out.println("checked");
    }
}
