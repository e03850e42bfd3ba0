// java 25

/** Every character of the first two planes, in blocks of 256. */
public class Unicode {
    public static void main(String[] arguments) {
        for (int block = 0; block < 0x20000; block += 256) {
            int types = 0;
            int cases = 0;
            int tests = 0;
            for (int c = block; c < block + 256; c++) {
                types = (types * 31 + Character.getType(c)) * 31 + Character.digit(c, 36);
                cases = (cases * 31 + Character.toUpperCase(c)) * 31 + Character.toLowerCase(c);
                for (boolean test : new boolean[] {Character.isLetter(c), Character.isWhitespace(c), Character.isUpperCase(c), Character.isJavaIdentifierPart(c)}) {
                    tests = tests * 31 + (test ? 1 : 0);
                }
            }
            System.out.println(Integer.toHexString(block) + " " + types + " " + cases + " " + tests);
        }
    }
}
