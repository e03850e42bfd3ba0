package kernels;

/** Concatenates strings, parks them in a ring so that each is really made, and hashes each once. */
public class StringBuilding extends Kernel {
    private final String[] ring = new String[256];

    long round(int seed) {
        long sum = 0;
        for (int batch = 0; batch < 40; batch++) {
            for (int i = 0; i < ring.length; i += 2) {
                int number = (seed >>> 12) + batch * i;
                ring[i] = "item-" + i + '/' + number;
                ring[i + 1] = new StringBuilder().append("row ").append(batch).append(':').append(number).toString();
            }
            for (String text : ring) sum += text.hashCode() + text.length();
        }
        return sum;
    }
}
