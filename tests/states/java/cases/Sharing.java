package cases;

import static kit.Check.*;

import java.awt.image.*;
import java.io.IOException;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;
import org.serialthreads.context.IRunnable;
import org.serialthreads.state.SaveState;

/** Objects that a machine shares with something else. With an argument, those of java.awt too. */
public final class Sharing {
    static final class Tables {
        static final int[] SQUARE = {1, 1, 0, 0}, SAW = {0, 1, 2, 3};
        static final int[][] NOISES = {{4}, {5}};
    }

    interface Phases {
        Object IDLE = new Object(), BUSY = new Object();
    }

    static final class Voice implements Phases {
        int[] wave = Tables.SQUARE;
        final int[][] channels = {Tables.NOISES[0]};
        Object phase = IDLE;

        void change() {
            wave = Tables.SAW;
            channels[0] = Tables.NOISES[1];
            phase = BUSY;
        }
    }

    static void aVariableThatPointsToAConstantGetsThatConstant() throws IOException {
        Voice saved = new Voice();
        saved.change();
        for (SaveState state : List.of(stored(saved), SaveState.capture(saved))) {
            Voice target = new Voice();
            state.restore(target);
            that(target.wave == Tables.SAW && target.channels[0] == Tables.NOISES[1], "the same arrays");
            that(target.phase == Phases.BUSY, "the same token");
        }
        saved.wave = new int[] {7, 7, 7, 7};
        saved.channels[0] = new int[] {7};
        Voice target = new Voice();
        stored(saved).restore(target);
        equal(14, target.wave[0] + target.channels[0][0], "arrays of its own");
        equal("[1, 1, 0, 0][[4], [5]]", Arrays.toString(Tables.SQUARE) + Arrays.deepToString(Tables.NOISES),
                "constants");
    }

    static final class Cartridge {
        final transient byte[][] banks = {{10}, {11}, {12}};
        byte[] bank = banks[0];
    }

    static void aVariableThatPointsIntoATransientTableGetsItsRow() throws IOException {
        Cartridge saved = new Cartridge(), target = new Cartridge();
        saved.bank = saved.banks[2];
        stored(saved).restore(target);
        that(target.bank == target.banks[2] && target.banks[0][0] == 10, "the third bank");
        saved.bank[0] = 99;
        fails(() -> stored(saved).restore(target), "Cartridge.bank", "transient table");
    }

    static final class Loops {
        final Map<TimeUnit, Integer> units = new EnumMap<>(Map.of(TimeUnit.HOURS, 2));
        final Map.Entry<TimeUnit, Integer> entry = units.entrySet().iterator().next();
        final Map<Integer, Integer> pages = new HashMap<>(Map.of(0, 0)), table = new Hashtable<>(pages);
        final Iterator<Integer> ofPages = pages.values().iterator(), ofTable = table.values().iterator();
    }

    static void entriesAndIteratorsStayWithTheirMaps() throws IOException {
        Loops target = new Loops();
        stored(new Loops()).restore(target);
        target.entry.setValue(7);
        target.pages.put(0, 8);
        target.table.put(0, 9);
        equal("{HOURS=7}89", "" + target.units + target.ofPages.next() + target.ofTable.next(), "the changes");
    }

    static final class Ranking implements Comparator<Object> {
        final Map<Object, Integer> ranks = new HashMap<>();
        final Set<Object> sorted = new TreeSet<>(this);

        public int compare(Object first, Object second) {
            return ranks.get(first) - ranks.get(second);
        }
    }

    static void aComparatorMayNeedAnotherCollection() throws IOException {
        Ranking saved = new Ranking(), target = new Ranking();
        for (int rank = 0; rank < 3; rank++) saved.ranks.put(List.of(rank), -rank);
        saved.sorted.addAll(saved.ranks.keySet());
        stored(saved).restore(target);
        equal("[[2], [1], [0]]", target.sorted.toString(), "the order");
    }

    static final class Mixer implements IRunnable {
        IntUnaryOperator filter;

        public void run() {}

        void scale(int factor) {
            filter = value -> factor * value;
        }
    }

    static void aLambdaInAVariableIsMadeOrRefused() throws IOException {
        Mixer saved = new Mixer(), target = new Mixer();
        saved.scale(3);
        stored(saved).restore(target);
        equal(6, target.filter.applyAsInt(2), "one of a class with interruptible methods");
        saved.filter = saved.filter.andThen(saved.filter);
        target.filter = IntUnaryOperator.identity();
        fails(() -> stored(saved).restore(target), "Mixer.filter", "the JDK has made this lambda");
    }

    static void coloursAndPointsAreData() throws IOException {
        Object[] saved = {java.awt.Color.RED, new java.awt.Point(7, 8), new java.awt.Insets(1, 2, 3, 4)};
        Object[] target = {java.awt.Color.BLUE, new java.awt.Point(), null};
        stored((Object) saved).restore((Object) target);
        equal(List.of(saved), List.of(target), "the values");
    }

    static final class Video {
        static final BufferedImage IMAGE = new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB);
        static final java.awt.Point BEAM = new java.awt.Point();
        static final java.util.zip.CRC32 SCRATCH = new java.util.zip.CRC32(), RUNNING = new java.util.zip.CRC32();
    }

    static final class Painter {
        void paint() {
            Video.SCRATCH.reset();
            Video.SCRATCH.update(1);
            Video.IMAGE.setRGB(0, 0, (int) Video.SCRATCH.getValue());
            Video.BEAM.translate(1, 0);
        }
    }

    static final class Summer {
        void reset() { Video.RUNNING.reset(); }
        void add() { Video.RUNNING.update(1); }
    }

    static void aStaticImageIsSavedAndAScratchChecksumIsNot() throws IOException {
        int before = Video.IMAGE.getRGB(0, 0);
        SaveState state = stored(new Painter());
        new Painter().paint();
        state.restore(new Painter());
        equal(List.of(before, 0), List.of(Video.IMAGE.getRGB(0, 0), Video.BEAM.x), "the pixel and the beam");
        fails(() -> SaveState.capture(new Summer()), "Video.RUNNING", "CRC32");
    }

    static final class Screen {
        final BufferedImage image = new BufferedImage(2, 2, BufferedImage.TYPE_INT_RGB);
        final int[] pixels = ((DataBufferInt) image.getRaster().getDataBuffer()).getData();
        BufferedImage overlay;
    }

    static void pixelsAreData() throws IOException {
        Screen saved = new Screen(), target = new Screen();
        saved.pixels[3] = 0x123456;
        saved.overlay = new BufferedImage(3, 2, BufferedImage.TYPE_4BYTE_ABGR);
        saved.overlay.setRGB(2, 1, 0x11223344);
        SaveState state = SaveState.capture(saved);
        saved.overlay.setRGB(2, 1, 0);
        state.restore(saved);
        BufferedImage shown = target.image;
        stored(saved).restore(target);
        that(target.image == shown && shown.getRGB(1, 1) == 0xFF123456, "the target's image");
        equal(0x11223344, target.overlay.getRGB(2, 1), "a new one");
        saved.overlay = new BufferedImage(1, 1, BufferedImage.TYPE_BYTE_INDEXED);
        fails(() -> stored(saved).restore(new Screen()), "Screen.overlay", "cannot be made");
    }

    public static void main(String[] arguments) throws IOException {
        aVariableThatPointsToAConstantGetsThatConstant();
        aVariableThatPointsIntoATransientTableGetsItsRow();
        entriesAndIteratorsStayWithTheirMaps();
        aComparatorMayNeedAnotherCollection();
        aLambdaInAVariableIsMadeOrRefused();
        if (arguments.length > 0) coloursAndPointsAreData();
        if (arguments.length > 0) pixelsAreData();
        if (arguments.length > 0) aStaticImageIsSavedAndAScratchChecksumIsNot();
        System.out.println("checked");
    }
}
