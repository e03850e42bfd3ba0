package tickweave.c64;

/** The registers of a 6502, and the arithmetic on them. Nothing here takes time. */
public class Registers {
    static final int BREAK = 0x10;

    /** The program counter. */
    public int pc;
    /** The accumulator, the index registers and the stack pointer. */
    public int a, x, y, s;

    boolean carry, zero, interruptDisable, decimal, overflow, negative;

    Registers() {}

    /** The flags as a byte, with the break bit clear. */
    public final int status() {
        return (negative ? 0x80 : 0) | (overflow ? 0x40 : 0) | 0x20 | (decimal ? 0x08 : 0)
                | (interruptDisable ? 0x04 : 0) | (zero ? 0x02 : 0) | (carry ? 0x01 : 0);
    }

    /** Sets the flags from a byte. */
    public final void setStatus(int status) {
        negative = (status & 0x80) != 0;
        overflow = (status & 0x40) != 0;
        decimal = (status & 0x08) != 0;
        interruptDisable = (status & 0x04) != 0;
        zero = (status & 0x02) != 0;
        carry = (status & 0x01) != 0;
    }

    /** Cuts a result to a byte, and sets N and Z from it. */
    final int result(int value) {
        value &= 0xFF;
        zero = value == 0;
        negative = value > 0x7F;
        return value;
    }

    final void compare(int register, int value) {
        carry = register >= value;
        result(register - value);
    }

    final void testBits(int value) {
        zero = (a & value) == 0;
        negative = value > 0x7F;
        overflow = (value & 0x40) != 0;
    }

    final int shiftLeft(int value, boolean in) {
        carry = value > 0x7F;
        return result(value << 1 | (in ? 0x01 : 0));
    }

    final int shiftRight(int value, boolean in) {
        carry = (value & 1) != 0;
        return result(value >> 1 | (in ? 0x80 : 0));
    }

    final void add(int value) {
        int carryIn = carry ? 1 : 0;
        if (!decimal) {
            a = binarySum(value, carryIn);
            return;
        }
        // Z comes from the binary sum, N and V from between the corrections of the two digits.
        int low = (a & 0x0F) + (value & 0x0F) + carryIn;
        int sum = (a & 0xF0) + (value & 0xF0) + (low > 9 ? 0x10 | (low + 6) & 0x0F : low);
        zero = (a + value + carryIn & 0xFF) == 0;
        negative = (sum & 0x80) != 0;
        overflow = ((a ^ sum) & (value ^ sum) & 0x80) != 0;
        carry = sum > 0x9F;
        a = (carry ? sum + 0x60 : sum) & 0xFF;
    }

    final void subtract(int value) {
        int carryIn = carry ? 1 : 0;
        int difference = binarySum(value ^ 0xFF, carryIn);
        if (decimal) {
            // The flags stay those of the binary difference.
            boolean lowBorrow = (a & 0x0F) + carryIn <= (value & 0x0F);
            difference = difference - (carry ? 0 : 0x60) & 0xF0 | difference - (lowBorrow ? 6 : 0) & 0x0F;
        }
        a = difference;
    }

    private int binarySum(int value, int carryIn) {
        int sum = a + value + carryIn;
        carry = sum > 0xFF;
        overflow = ((a ^ sum) & (value ^ sum) & 0x80) != 0;
        return result(sum);
    }

    /** ARR: AND, then ROR through an adder that still applies its decimal correction. */
    final void andRotate(int value) {
        int masked = a & value;
        a = shiftRight(masked, carry);
        overflow = ((a ^ masked) & 0x40) != 0;
        carry = masked >= (decimal ? 0x50 : 0x80);
        if (decimal) {
            a = a + (carry ? 0x60 : 0) & 0xF0 | a + ((masked & 0x0F) >= 5 ? 6 : 0) & 0x0F;
        }
    }
}
