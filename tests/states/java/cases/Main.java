package cases;

import static kit.Check.*;

import java.io.IOException;
import java.util.*;
import java.util.function.Supplier;
import kit.Case;
import org.serialthreads.state.SaveState;

/**
 * {@code check}: restores each case in each way. {@code save}: prints a state of all. {@code load RESOURCE}: goes on
 * from one.
 */
public final class Main {
    static final int BEFORE = 2, AFTER = 4;
    static final List<Supplier<Case>> CASES = List.of(Data.Primitives::new, Data.Objects::new, Data.Containers::new,
            Data.Views::new, Data.Holders::new, Data.Iterators::new, Data.Wiring::new, Data.Hooks::new,
            Threads.Executor::new, Threads.Managers::new, Threads.Clocks::new, Threads.Generators::new);

    static Case[] machines() {
        return CASES.stream().map(Supplier::get).toArray(Case[]::new);
    }

    public static void main(String[] arguments) throws IOException {
        Case[] machines = machines();
        switch (arguments[0]) {
            case "check" -> {
                for (int before = 0; before <= 3; before++)
                    for (Supplier<Case> each : CASES) check(each, before);
                System.out.println("checked");
                return;
            }
            case "save" -> {
                for (Case machine : machines) machine.run(BEFORE);
                System.out.println(HexFormat.of().formatHex(bytes(SaveState.capture((Object[]) machines))));
            }
            default -> SaveState.read(Main.class.getResourceAsStream("/" + arguments[1])).restore((Object[]) machines);
        }
        for (Case machine : machines)
            System.out.println(machine.getClass().getName() + " " + machine.run(AFTER).hashCode());
    }

    static void check(Supplier<Case> maker, int before) throws IOException {
        Case machine = maker.get();
        String name = machine.getClass().getName() + " after " + before + ", ";
        machine.run(before);
        SaveState state = SaveState.capture(machine), stored = read(bytes(state));
        String future = machine.run(AFTER);
        for (int again = 0; again < 2; again++) {
            state.restore(machine);
            equal(future, machine.run(AFTER), name + "rewound");
        }
        for (SaveState each : List.of(state, stored, read(bytes(stored)))) {
            Case other = maker.get();
            each.restore(other);
            SaveState second = read(bytes(SaveState.capture(other)));
            equal(future, other.run(AFTER), name + "in a new machine");
            // This case drops its first lambda, which only a new machine has.
            if (before == 0 && other instanceof Data.Objects || before == 0 && other instanceof Data.Wiring) continue;
            each.restore(other);
            equal(future, other.run(AFTER), name + "in a used machine");
            second.restore(other = maker.get());
            equal(future, other.run(AFTER), name + "saved a second time");
        }
    }
}
