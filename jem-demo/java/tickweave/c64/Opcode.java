package tickweave.c64;

import org.serialthreads.Interruptible;

/** One of the 256 instructions. There is a subclass for each pattern of bus cycles. */
abstract class Opcode {
    final Cpu cpu;

    Opcode(Cpu cpu) {
        this.cpu = cpu;
    }

    /** The cycles after the opcode's fetch. */
    @Interruptible
    abstract void execute();

    interface Sink {
        void accept(int value);
    }

    interface Source {
        int get();
    }

    interface Operator {
        int apply(int value);
    }

    interface Condition {
        boolean holds();
    }

    static final class Implied extends Opcode {
        private final Runnable operation;

        Implied(Cpu cpu, Runnable operation) {
            super(cpu);
            this.operation = operation;
        }

        @Override
        @Interruptible
        void execute() {
            // First, because CLI and SEI have their effect even while the VIC stalls the read.
            operation.run();
            cpu.read(cpu.pc);
        }
    }

    static final class Read extends Opcode {
        private final Mode mode;
        private final Sink operation;

        Read(Cpu cpu, Mode mode, Sink operation) {
            super(cpu);
            this.mode = mode;
            this.operation = operation;
        }

        @Override
        @Interruptible
        void execute() {
            int value = cpu.read(cpu.address(mode, false));
            operation.accept(value);
        }
    }

    static final class Store extends Opcode {
        private final Mode mode;
        private final Source register;

        Store(Cpu cpu, Mode mode, Source register) {
            super(cpu);
            this.mode = mode;
            this.register = register;
        }

        @Override
        @Interruptible
        void execute() {
            int address = cpu.address(mode, true);
            cpu.write(address, register.get());
        }
    }

    static final class Modify extends Opcode {
        private final Mode mode;
        private final Operator operation;

        Modify(Cpu cpu, Mode mode, Operator operation) {
            super(cpu);
            this.mode = mode;
            this.operation = operation;
        }

        @Override
        @Interruptible
        void execute() {
            int address = cpu.address(mode, true);
            int value = cpu.read(address);
            cpu.write(address, value);
            cpu.write(address, operation.apply(value));
        }
    }

    /** SHA, SHX, SHY and TAS, whose value and address meet on an internal bus. */
    static final class UnstableStore extends Opcode {
        private final Mode mode;
        private final Source register;

        UnstableStore(Cpu cpu, Mode mode, Source register) {
            super(cpu);
            this.mode = mode;
            this.register = register;
        }

        @Override
        @Interruptible
        void execute() {
            int base = mode == Mode.INDIRECT_Y ? cpu.readPointer(cpu.readBytePC()) : cpu.readWordPC();
            int low = (base & 0xFF) + (mode == Mode.ABSOLUTE_X ? cpu.x : cpu.y);
            boolean stalled = !cpu.ready;
            cpu.read(base & 0xFF00 | low & 0xFF);
            int value = register.get();
            int masked = value & (base >> 8) + 1;
            int high = low > 0xFF ? masked : base >> 8;
            cpu.write(high << 8 | low & 0xFF, stalled ? value : masked);
        }
    }

    static final class Branch extends Opcode {
        private final Condition condition;

        Branch(Cpu cpu, Condition condition) {
            super(cpu);
            this.condition = condition;
        }

        @Override
        @Interruptible
        void execute() {
            int offset = (byte) cpu.readBytePC();
            if (condition.holds()) {
                int target = cpu.pc + offset & 0xFFFF;
                int withoutCarry = cpu.pc & 0xFF00 | target & 0xFF;
                int dueBefore = cpu.due;
                cpu.read(cpu.pc);
                if (withoutCarry == target) {
                    // This one cycle does not look for interrupts.
                    cpu.due = dueBefore;
                } else {
                    cpu.read(withoutCarry);
                }
                cpu.pc = target;
            }
        }
    }

    static final class Push extends Opcode {
        private final Source register;

        Push(Cpu cpu, Source register) {
            super(cpu);
            this.register = register;
        }

        @Override
        @Interruptible
        void execute() {
            cpu.read(cpu.pc);
            cpu.push(register.get());
        }
    }

    static final class Pull extends Opcode {
        private final Sink register;

        Pull(Cpu cpu, Sink register) {
            super(cpu);
            this.register = register;
        }

        @Override
        @Interruptible
        void execute() {
            cpu.read(cpu.pc);
            cpu.peek();
            int value = cpu.pull();
            register.accept(value);
        }
    }
}
