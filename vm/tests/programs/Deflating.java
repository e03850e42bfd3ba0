import java.io.*;
import java.util.*;
import java.util.zip.*;

/** Compressed bytes may differ from zlib's, so this prints only what comes back, and reads a stream that zlib made. */
public class Deflating {
    static byte[] sample(int size) {
        Random random = new Random(size);
        byte[] bytes = new byte[size];
        for (int at = 0, count; at < size; at += count) {
            count = Math.min(size - at, 1 + random.nextInt(200));
            if (at > 31000) System.arraycopy(bytes, at - 30000 - random.nextInt(1000), bytes, at, count);
            else bytes[at] = (byte) random.nextInt();
        }
        return bytes;
    }

    static String inflate(byte[] packed, boolean raw, byte[] dictionary, int piece, byte[] expected) {
        Inflater inflater = new Inflater(raw);
        byte[] result = new byte[expected.length + 1];
        int given = 0, done = 0;
        try {
            if (raw && dictionary != null) inflater.setDictionary(dictionary);
            while (!inflater.finished()) {
                int count = inflater.inflate(result, done, Math.min(piece, result.length - done));
                done += count;
                if (inflater.needsDictionary()) inflater.setDictionary(dictionary);
                else if (count == 0 && !inflater.finished() && inflater.needsInput()) {
                    if (given == packed.length) return "cut short";
                    inflater.setInput(packed, given, Math.min(piece, packed.length - given));
                    given += Math.min(piece, packed.length - given);
                }
            }
        } catch (DataFormatException e) {
            return e.getMessage();
        }
        return Arrays.equals(expected, Arrays.copyOf(result, done)) + " " + (packed.length - inflater.getBytesRead()) + (raw ? "" : " " + inflater.getAdler());
    }

    static void drain(Deflater deflater, int flush, ByteArrayOutputStream packed) {
        byte[] piece = new byte[512];
        for (int count = 1; count > 0 || !deflater.needsInput(); packed.write(piece, 0, count)) {
            count = deflater.deflate(piece, 0, piece.length, flush);
        }
    }

    public static void main(String[] arguments) throws Exception {
        byte[] dictionary = sample(700);
        int round = 0;
        for (int size : new int[] {0, 1, 700, 700, 701, 70000, 1 << 18, 600000}) {
            byte[] data = sample(size);
            boolean raw = round % 2 == 1, preset = round % 3 != 1;
            Deflater deflater = new Deflater(round++ - 1, raw);
            if (preset) deflater.setDictionary(dictionary);
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            deflater.setInput(data, 0, size / 3);
            drain(deflater, Deflater.SYNC_FLUSH, packed);
            System.out.println(inflate(packed.toByteArray(), raw, preset ? dictionary : null, 9000, data));
            deflater.setInput(data, size / 3, size - size / 3);
            deflater.finish();
            drain(deflater, Deflater.NO_FLUSH, packed);
            packed.write(new byte[9]);
            System.out.println(inflate(packed.toByteArray(), raw, preset ? dictionary : null, size < 1000 ? 1 : 50000, data) + " " + deflater.getBytesRead());
        }
        byte[] text = "tick tick tick tock".getBytes(), known = HexFormat.of().parseHex("789c2bc94cce56284110f9c9d90046df0713");
        System.out.println(inflate(known, false, null, 5, text));
        for (int damaged : new int[] {0, known.length - 1}) {
            byte[] copy = known.clone();
            copy[damaged]++;
            System.out.println(inflate(copy, false, null, 5, text));
        }
        System.out.println(inflate(Arrays.copyOf(known, 8), false, null, 5, text));
    }
}
