package cases;

import static kit.Check.*;

import java.util.*;
import org.serialthreads.state.SaveState;

/** Captures one machine again and again, as a rewind buffer does. Each state must have every change so far. */
public final class Repeats {
    /** Enough for the runtime to have made its method handles. */
    static final int CAPTURES = 2500;

    static final class Cell {
        static int shared;
        final int fixed = "".length();
        final byte[] memory = new byte[8];
        boolean flag;
        byte small;
        char letter;
        short half;
        long large;
        float single;
        double real;
        Cell peer;

        void change(Random random) throws ReflectiveOperationException {
            int number = random.nextInt();
            switch (random.nextInt(10)) {
                case 0 -> shared = number;
                case 1 -> memory[number & 7] = (byte) number;
                case 2 -> flag = !flag;
                case 3 -> small = (byte) number;
                case 4 -> letter = (char) number;
                case 5 -> half = (short) number;
                case 6 -> large = random.nextLong();
                case 7 -> single = number / 3f;
                case 8 -> real = number / 3.0;
                default -> {
                    var field = Cell.class.getDeclaredField("fixed");
                    field.setAccessible(true);
                    field.setInt(this, number);
                }
            }
        }

        @Override
        public String toString() {
            return List.of(shared, fixed, Arrays.toString(memory), flag, small, (int) letter, half, large, single, real)
                    .toString();
        }
    }

    static final class Machine {
        final Cell[] cells = {new Cell(), new Cell(), new Cell()};
        final List<Cell> chosen = new ArrayList<>();

        void change(Random random) throws ReflectiveOperationException {
            Cell cell = cells[random.nextInt(cells.length)];
            switch (random.nextInt(20)) {
                case 0 -> cells[random.nextInt(cells.length)] = new Cell();
                case 1 -> cell.peer = null;
                case 2, 3 -> cell.peer = cells[random.nextInt(cells.length)];
                case 4 -> chosen.add(cell);
                case 5 -> chosen.clear();
                default -> cell.change(random);
            }
        }

        /** Every cell that it reaches, with the references as numbers. */
        @Override
        public String toString() {
            List<Cell> all = new ArrayList<>(Arrays.asList(cells));
            all.addAll(chosen);
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < all.size(); i++) {
                Cell cell = all.get(i);
                if (cell.peer != null && !all.contains(cell.peer)) all.add(cell.peer);
                text.append(all.indexOf(cell)).append(cell).append(all.indexOf(cell.peer));
            }
            return text.toString();
        }
    }

    static void aDroppedObjectIsLeftAlone() {
        Machine machine = new Machine();
        Cell dropped = new Cell();
        machine.cells[0].peer = dropped;
        SaveState first = SaveState.capture(machine);
        machine.cells[0].peer = machine.cells[1];
        SaveState second = SaveState.capture(machine);
        dropped.large = 5;
        second.restore(machine);
        equal(5L, dropped.large, "it is no longer part of the machine");
        first.restore(machine);
        equal(0L, dropped.large, "it is part of the earlier one");
    }

    public static void main(String[] arguments) throws Exception {
        Machine machine = new Machine();
        Random random = new Random(1);
        List<SaveState> states = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int i = 0; i < CAPTURES; i++) {
            machine.change(random);
            states.add(SaveState.capture(machine));
            expected.add(machine.toString());
        }
        for (int i = CAPTURES - 1; i >= 0; i--) {
            states.get(i).restore(machine);
            equal(expected.get(i), machine.toString(), "rewound to " + i);
            if (i % 50 != 0) continue;
            Machine other = new Machine();
            read(bytes(states.get(i))).restore(other);
            equal(expected.get(i), other.toString(), "loaded " + i);
        }
        aDroppedObjectIsLeftAlone();
        System.out.println("checked");
    }
}
