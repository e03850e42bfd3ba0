package tickweave.c64;

/** What CIA 1's ports are wired to: the key matrix, both joysticks and the light pen input. */
final class Keyboard implements Cia.Wiring {
    private static final int LIGHT_PEN = 0x1000;

    private final Vic vic;
    private int driven = 0xFFFF;
    private long keys;
    private int joysticks;

    Keyboard(Vic vic) {
        this.vic = vic;
    }

    /** See {@link C64#setInput}. */
    void set(long keys, int joystick1, int joystick2) {
        this.keys = keys;
        joysticks = joystick1 << 8 | joystick2;
        drive(driven);
    }

    @Override
    public void drive(int pins) {
        driven = pins;
        vic.setLightPen((sense() & LIGHT_PEN) == 0);
    }

    /** A key joins a pin of each port, and a low pin pulls down all that is joined to it. */
    @Override
    public int sense() {
        int low = ~driven & 0xFFFF | joysticks;
        int before = 0;
        while (keys != 0 && low != before) {
            before = low;
            for (int pinA = 0; pinA < 8; pinA++) {
                int joined = 1 << pinA | ((int) (keys >>> 8 * pinA) & 0xFF) << 8;
                if ((low & joined) != 0) {
                    low |= joined;
                }
            }
        }
        return low ^ 0xFFFF;
    }
}
