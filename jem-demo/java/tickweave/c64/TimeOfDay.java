package tickweave.c64;

/** A CIA's clock. A time is four BCD bytes: hours with the PM bit on top, minutes, seconds and tenths. */
final class TimeOfDay {
    private static final int TENTHS = 0, HOURS = 3, USED_BITS = 0x9F7F7F0F;
    /** For each digit up to the tens of minutes: its shift, its mask and the value after which it carries. */
    private static final int[][] DIGITS = {{0, 15, 9}, {8, 15, 9}, {12, 7, 5}, {16, 15, 9}, {20, 7, 5}};

    private int time = 0x01000000, alarm;
    /** Reading the hours freezes what is read until the tenths have been read too. */
    private int frozenTime;
    private boolean frozen, running, matching;
    private int mainsPulses;

    int read(int part) {
        if (!frozen) {
            frozenTime = time;
        }
        frozen = part == HOURS || frozen && part != TENTHS;
        return frozenTime >>> 8 * part & 0xFF;
    }

    void write(int part, int value, boolean toAlarm) {
        if (toAlarm) {
            alarm = withPart(alarm, part, value);
            return;
        }
        if (part == HOURS) {
            running = false;
            if ((value & 0x1F) == 0x12) {
                value ^= 0x80;
            }
        } else if (part == TENTHS && !running) {
            running = true;
            mainsPulses = 0;
        }
        time = withPart(time, part, value);
    }

    /** Counts one period of the mains. */
    void pulse(boolean fiftyHertz) {
        if (!running) {
            return;
        }
        if (mainsPulses == (fiftyHertz ? 4 : 5)) {
            mainsPulses = 0;
            advance();
        } else {
            mainsPulses = (mainsPulses + 1) % 6;
        }
    }

    /** Whether the time has become equal to the alarm since the last call. */
    boolean rings() {
        boolean matched = matching;
        matching = time == alarm;
        return matching && !matched;
    }

    private void advance() {
        for (int[] digit : DIGITS) {
            int value = time >> digit[0] & digit[1];
            boolean carries = value == digit[2];
            time ^= (value ^ (carries ? 0 : value + 1 & digit[1])) << digit[0];
            if (!carries) {
                return;
            }
        }
        int hours = time >> 24 & 0x1F;
        int pm = time >> 24 & 0x80 ^ (hours == 0x11 ? 0x80 : 0);
        int next = hours == 0x12 ? 0x01 : hours == 0x09 ? 0x10 : hours & 0x10 | hours + 1 & 0x0F;
        time = withPart(time, HOURS, pm | next);
    }

    private static int withPart(int time, int part, int value) {
        return (time & ~(0xFF << 8 * part) | value << 8 * part) & USED_BITS;
    }
}
