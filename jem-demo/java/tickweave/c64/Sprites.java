package tickweave.c64;

/** The VIC's eight sprites: fetching, drawing and collisions. An int that is a set has a bit for each sprite. */
final class Sprites {
    final Sprite[] all = new Sprite[8];
    /** The registers that are sets. */
    int enabled, tall, wide, multicolour, behind, hitSprite, hitForeground;
    /** Those whose data is being fetched, line after line. */
    int fetching;
    /** Those that have a row and wait for their position, and those that are in the middle of one. */
    int waiting, drawing;
    /** For each cycle, those whose position is among its pixels. */
    private final int[] startingIn = new int[Vic.CYCLES_PER_LINE + 1];

    private final Vic vic;
    private final int[] colours;
    private int visible, loaded;
    /** Those that go on to their next row on this line. A tall sprite does so on every other line. */
    private int advancing = 0xFF;

    Sprites(Vic vic, Colours colours) {
        this.vic = vic;
        this.colours = colours.pixels;
        for (int number = 0; number < all.length; number++) {
            all[number] = new Sprite(number);
        }
        startingIn[Vic.cycleOf(0)] = 0xFF;
    }

    void moveTo(Sprite sprite, int x) {
        startingIn[Vic.cycleOf(sprite.x)] &= ~sprite.bit;
        sprite.x = x;
        startingIn[Vic.cycleOf(x)] |= sprite.bit;
    }

    /** Writes $D017. Ending the expansion just before {@link #advance} mixes two offsets, the "sprite crunch". */
    void setTall(int value, boolean crunch) {
        for (Sprite sprite : all) {
            if (crunch && (~value & ~advancing & sprite.bit) != 0) {
                sprite.offset = 0x2A & sprite.rowOffset & sprite.offset | 0x15 & (sprite.rowOffset | sprite.offset);
            }
        }
        tall = value;
        advancing |= ~value & 0xFF;
    }

    /** Cycle 16: moves on to the next row, and stops fetching after the last. */
    void advance() {
        for (int set = fetching & advancing; set != 0; set &= set - 1) {
            Sprite sprite = first(set);
            sprite.rowOffset = sprite.offset;
            if (sprite.rowOffset == 63) {
                fetching &= ~sprite.bit;
            }
        }
    }

    /** Cycles 55 and 56: starts to fetch the sprites that begin below this line. */
    void startFetching(int line) {
        for (int set = enabled & ~fetching; set != 0; set &= set - 1) {
            Sprite sprite = first(set);
            if (sprite.y == (line & 0xFF)) {
                fetching |= sprite.bit;
                advancing |= sprite.bit;
                sprite.rowOffset = 0;
            }
        }
    }

    /** Cycle 56. */
    void alternateTallRows() {
        advancing ^= tall & fetching;
    }

    /** Cycle 58: decides which sprites show on the next line. */
    void prepareRows(int line) {
        visible &= fetching;
        for (int set = fetching; set != 0; set &= set - 1) {
            Sprite sprite = first(set);
            sprite.offset = sprite.rowOffset;
            if (sprite.y == (line & 0xFF)) {
                visible |= enabled & sprite.bit;
            }
        }
        waiting = visible & loaded;
    }

    /** Makes the row just fetched the one to draw. */
    void arm(Sprite sprite) {
        drawing &= ~sprite.bit;
        loaded |= sprite.bit;
        waiting = visible & loaded;
    }

    /** Whether this cycle has any sprite's pixels. */
    boolean areAt(int cycle) {
        return (drawing | waiting & startingIn[cycle]) != 0;
    }

    /** Puts the sprites over eight pixels of graphics, of which {@code foreground} masks those in front. */
    int draw(int cycle, int pixels, int foreground) {
        int starting = waiting & startingIn[cycle];
        waiting &= ~starting;
        loaded &= ~starting;
        drawing |= starting;
        int covered = 0;
        int overlap = 0;
        int present = drawing;
        for (int set = drawing; set != 0; set &= set - 1) {
            int number = Integer.numberOfTrailingZeros(set);
            Sprite sprite = all[number];
            if ((starting & sprite.bit) != 0) {
                sprite.start((multicolour & sprite.bit) != 0, (wide & sprite.bit) != 0);
            }
            int high = Pixels.MASKS[(int) (sprite.highBits >>> 56)];
            int low = Pixels.MASKS[(int) (sprite.lowBits >>> 56)];
            if (((sprite.highBits <<= 8) | (sprite.lowBits <<= 8)) == 0) {
                drawing &= ~sprite.bit;
            }
            int opaque = high | low;
            if ((opaque & foreground) != 0) {
                hitForeground = collide(hitForeground, sprite.bit, Vic.FOREGROUND_COLLISION);
            }
            // The sprite with the lowest number decides a pixel, even where it is itself behind the graphics.
            int shown = opaque & ~covered & ((behind & sprite.bit) != 0 ? ~foreground : Pixels.ALL);
            int ink = high & ~low & colours[Colours.SPRITE + number]
                    | low & (~high & colours[Colours.SPRITE_SHARED] | high & colours[Colours.SPRITE_SHARED + 1]);
            pixels = pixels & ~shown | ink & shown;
            overlap |= opaque & covered;
            covered |= opaque;
            sprite.opaque = opaque;
        }
        for (int set = overlap == 0 ? 0 : present; set != 0; set &= set - 1) {
            Sprite sprite = first(set);
            if ((sprite.opaque & overlap) != 0) {
                hitSprite = collide(hitSprite, sprite.bit, Vic.SPRITE_COLLISION);
            }
        }
        return pixels;
    }

    /** Only the first collision since the register was read interrupts. */
    private int collide(int register, int bit, int interrupt) {
        if (register == 0) {
            vic.raise(interrupt);
        }
        return register | bit;
    }

    private Sprite first(int set) {
        return all[Integer.numberOfTrailingZeros(set)];
    }
}
