package tickweave.c64;

import static tickweave.c64.Mode.ABSOLUTE;
import static tickweave.c64.Mode.ABSOLUTE_X;
import static tickweave.c64.Mode.ABSOLUTE_Y;
import static tickweave.c64.Mode.IMMEDIATE;
import static tickweave.c64.Mode.INDIRECT_X;
import static tickweave.c64.Mode.INDIRECT_Y;
import static tickweave.c64.Mode.ZERO_PAGE;
import static tickweave.c64.Mode.ZERO_PAGE_X;
import static tickweave.c64.Mode.ZERO_PAGE_Y;

import org.serialthreads.Interruptible;
import tickweave.c64.Opcode.Condition;
import tickweave.c64.Opcode.Operator;
import tickweave.c64.Opcode.Sink;
import tickweave.c64.Opcode.Source;

/** Builds the table of all 256 opcodes, the undocumented ones included. */
final class InstructionSet {
    /** The bits of A that ANE and LXA see as set. They vary between chips; this is the usual value. */
    private static final int LEAKED_BITS = 0xEE;

    /** The mode that bits 2 to 4 of an odd opcode select. */
    private static final Mode[] MODES = {
        INDIRECT_X, ZERO_PAGE, IMMEDIATE, ABSOLUTE, INDIRECT_Y, ZERO_PAGE_X, ABSOLUTE_Y, ABSOLUTE_X
    };

    final Opcode[] opcodes = new Opcode[256];
    private final Cpu cpu;

    InstructionSet(Cpu cpu) {
        this.cpu = cpu;
        arithmetic();
        loadsAndStores();
        registersAndFlags();
        branches();
        jumps();
        undocumented();
    }

    private void arithmetic() {
        Sink ora = value -> cpu.a = cpu.result(cpu.a | value);
        Sink and = value -> cpu.a = cpu.result(cpu.a & value);
        Sink eor = value -> cpu.a = cpu.result(cpu.a ^ value);
        Operator asl = value -> cpu.shiftLeft(value, false);
        Operator rol = value -> cpu.shiftLeft(value, cpu.carry);
        Operator lsr = value -> cpu.shiftRight(value, false);
        Operator ror = value -> cpu.shiftRight(value, cpu.carry);
        row(0x00, ora, asl);
        row(0x20, and, rol);
        row(0x40, eor, lsr);
        row(0x60, cpu::add, ror);
        row(0xC0, value -> cpu.compare(cpu.a, value), value -> cpu.result(value - 1)); // CMP, DEC
        row(0xE0, cpu::subtract, value -> cpu.result(value + 1)); // SBC, INC
        implied(() -> cpu.a = asl.apply(cpu.a), 0x0A);
        implied(() -> cpu.a = rol.apply(cpu.a), 0x2A);
        implied(() -> cpu.a = lsr.apply(cpu.a), 0x4A);
        implied(() -> cpu.a = ror.apply(cpu.a), 0x6A);
        read(cpu::testBits, 0x24, 0x2C); // BIT
        read(value -> cpu.compare(cpu.x, value), 0xE0, 0xE4, 0xEC); // CPX
        read(value -> cpu.compare(cpu.y, value), 0xC0, 0xC4, 0xCC); // CPY
    }

    /**
     * Opcodes that end in binary 01 combine their operand with A, and those that end in 10 modify it. Those that end in
     * 11 do both: SLO, RLA, SRE, RRA, DCP and ISC.
     */
    private void row(int row, Sink combine, Operator modify) {
        Operator both = value -> {
            int modified = modify.apply(value);
            combine.accept(modified);
            return modified;
        };
        for (int code = row; code < row + 0x20; code += 4) {
            Mode mode = mode(code + 1);
            read(combine, code + 1);
            if ((code & 4) != 0) {
                opcodes[code + 2] = new Opcode.Modify(cpu, mode, modify);
            }
            if (mode != IMMEDIATE) {
                opcodes[code + 3] = new Opcode.Modify(cpu, mode, both);
            }
        }
    }

    private void loadsAndStores() {
        read(value -> cpu.a = cpu.result(value), 0xA1, 0xA5, 0xA9, 0xAD, 0xB1, 0xB5, 0xB9, 0xBD); // LDA
        read(value -> cpu.x = cpu.result(value), 0xA2, 0xA6, 0xAE, 0xB6, 0xBE); // LDX
        read(value -> cpu.y = cpu.result(value), 0xA0, 0xA4, 0xAC, 0xB4, 0xBC); // LDY
        store(() -> cpu.a, 0x81, 0x85, 0x8D, 0x91, 0x95, 0x99, 0x9D); // STA
        store(() -> cpu.x, 0x86, 0x8E, 0x96); // STX
        store(() -> cpu.y, 0x84, 0x8C, 0x94); // STY
        opcodes[0x08] = new Opcode.Push(cpu, () -> cpu.status() | Registers.BREAK); // PHP
        opcodes[0x28] = new Opcode.Pull(cpu, cpu::setStatus); // PLP
        opcodes[0x48] = new Opcode.Push(cpu, () -> cpu.a); // PHA
        opcodes[0x68] = new Opcode.Pull(cpu, value -> cpu.a = cpu.result(value)); // PLA
    }

    private void registersAndFlags() {
        implied(() -> cpu.x = cpu.result(cpu.a), 0xAA); // TAX
        implied(() -> cpu.y = cpu.result(cpu.a), 0xA8); // TAY
        implied(() -> cpu.a = cpu.result(cpu.x), 0x8A); // TXA
        implied(() -> cpu.a = cpu.result(cpu.y), 0x98); // TYA
        implied(() -> cpu.x = cpu.result(cpu.s), 0xBA); // TSX
        implied(() -> cpu.s = cpu.x, 0x9A); // TXS
        implied(() -> cpu.x = cpu.result(cpu.x + 1), 0xE8); // INX
        implied(() -> cpu.y = cpu.result(cpu.y + 1), 0xC8); // INY
        implied(() -> cpu.x = cpu.result(cpu.x - 1), 0xCA); // DEX
        implied(() -> cpu.y = cpu.result(cpu.y - 1), 0x88); // DEY
        implied(() -> cpu.carry = false, 0x18); // CLC
        implied(() -> cpu.carry = true, 0x38); // SEC
        implied(() -> cpu.interruptDisable = false, 0x58); // CLI
        implied(() -> cpu.interruptDisable = true, 0x78); // SEI
        implied(() -> cpu.overflow = false, 0xB8); // CLV
        implied(() -> cpu.decimal = false, 0xD8); // CLD
        implied(() -> cpu.decimal = true, 0xF8); // SED
        implied(() -> {}, 0xEA, 0x1A, 0x3A, 0x5A, 0x7A, 0xDA, 0xFA); // NOP
    }

    private void branches() {
        branch(() -> !cpu.negative, 0x10); // BPL
        branch(() -> cpu.negative, 0x30); // BMI
        branch(() -> !cpu.overflow, 0x50); // BVC
        branch(() -> cpu.overflow, 0x70); // BVS
        branch(() -> !cpu.carry, 0x90); // BCC
        branch(() -> cpu.carry, 0xB0); // BCS
        branch(() -> !cpu.zero, 0xD0); // BNE
        branch(() -> cpu.zero, 0xF0); // BEQ
    }

    private void jumps() {
        opcodes[0x00] = new Opcode(cpu) { // BRK
            @Override
            @Interruptible
            void execute() {
                cpu.readBytePC();
                cpu.interrupt(Registers.BREAK);
            }
        };
        opcodes[0x20] = new Opcode(cpu) { // JSR
            @Override
            @Interruptible
            void execute() {
                int low = cpu.readBytePC();
                cpu.peek();
                cpu.pushPC();
                cpu.pc = cpu.read(cpu.pc) << 8 | low;
            }
        };
        opcodes[0x40] = new Opcode(cpu) { // RTI
            @Override
            @Interruptible
            void execute() {
                cpu.read(cpu.pc);
                cpu.peek();
                cpu.setStatus(cpu.pull());
                cpu.pullPC();
            }
        };
        opcodes[0x60] = new Opcode(cpu) { // RTS
            @Override
            @Interruptible
            void execute() {
                cpu.read(cpu.pc);
                cpu.peek();
                cpu.pullPC();
                cpu.readBytePC();
            }
        };
        opcodes[0x4C] = new Opcode(cpu) { // JMP
            @Override
            @Interruptible
            void execute() {
                cpu.pc = cpu.readWordPC();
            }
        };
        opcodes[0x6C] = new Opcode(cpu) { // JMP ()
            @Override
            @Interruptible
            void execute() {
                cpu.pc = cpu.readPointer(cpu.readWordPC());
            }
        };
    }

    private void undocumented() {
        Sink ignore = value -> {};
        read(ignore, 0x80, 0x82, 0x89, 0xC2, 0xE2, 0x04, 0x44, 0x64, 0x0C); // NOP
        read(ignore, 0x14, 0x34, 0x54, 0x74, 0xD4, 0xF4, 0x1C, 0x3C, 0x5C, 0x7C, 0xDC, 0xFC); // NOP ,X
        read(value -> cpu.a = cpu.x = cpu.result(value), 0xA3, 0xA7, 0xAF, 0xB3, 0xB7, 0xBF); // LAX
        store(() -> cpu.a & cpu.x, 0x83, 0x87, 0x8F, 0x97); // SAX
        read(value -> cpu.carry = (cpu.a = cpu.result(cpu.a & value)) > 0x7F, 0x0B, 0x2B); // ANC
        read(value -> cpu.a = cpu.shiftRight(cpu.a & value, false), 0x4B); // ALR
        read(cpu::andRotate, 0x6B); // ARR
        read(value -> cpu.a = cpu.result((cpu.a | LEAKED_BITS) & cpu.x & value), 0x8B); // ANE
        read(value -> cpu.a = cpu.x = cpu.result((cpu.a | LEAKED_BITS) & value), 0xAB); // LXA
        read(value -> cpu.a = cpu.x = cpu.s = cpu.result(cpu.s & value), 0xBB); // LAS
        read(cpu::subtract, 0xEB); // SBC
        read(value -> {
            cpu.compare(cpu.a & cpu.x, value);
            cpu.x = (cpu.a & cpu.x) - value & 0xFF;
        }, 0xCB); // SBX
        unstableStore(() -> cpu.a & cpu.x, 0x93, 0x9F); // SHA
        unstableStore(() -> cpu.x, 0x9E); // SHX
        unstableStore(() -> cpu.y, 0x9C); // SHY
        unstableStore(() -> cpu.s = cpu.a & cpu.x, 0x9B); // TAS
        Opcode jam = new Opcode(cpu) {
            @Override
            @Interruptible
            void execute() {
                cpu.read(cpu.pc);
                cpu.read(0xFFFF);
                cpu.read(0xFFFE);
                cpu.read(0xFFFE);
                cpu.pc = cpu.pc - 1 & 0xFFFF;
                cpu.jammed = true;
                cpu.stop();
            }
        };
        for (int code : new int[] {0x02, 0x12, 0x22, 0x32, 0x42, 0x52, 0x62, 0x72, 0x92, 0xB2, 0xD2, 0xF2}) {
            opcodes[code] = jam;
        }
    }

    private static Mode mode(int code) {
        if ((code & 0x1D) == 0) {
            return IMMEDIATE;
        }
        Mode mode = MODES[code >> 2 & 7];
        // What loads or stores X is indexed by Y.
        if ((code & 0xC2) == 0x82) {
            return mode == ZERO_PAGE_X ? ZERO_PAGE_Y : mode == ABSOLUTE_X ? ABSOLUTE_Y : mode;
        }
        return mode;
    }

    private void implied(Runnable operation, int... codes) {
        for (int code : codes) {
            opcodes[code] = new Opcode.Implied(cpu, operation);
        }
    }

    private void read(Sink operation, int... codes) {
        for (int code : codes) {
            opcodes[code] = new Opcode.Read(cpu, mode(code), operation);
        }
    }

    private void store(Source register, int... codes) {
        for (int code : codes) {
            opcodes[code] = new Opcode.Store(cpu, mode(code), register);
        }
    }

    private void unstableStore(Source register, int... codes) {
        for (int code : codes) {
            opcodes[code] = new Opcode.UnstableStore(cpu, mode(code), register);
        }
    }

    private void branch(Condition condition, int code) {
        opcodes[code] = new Opcode.Branch(cpu, condition);
    }
}
