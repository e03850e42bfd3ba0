package java.util;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

public final class Base64 {
    private static final String LETTERS_AND_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

    private Base64() {}

    public static Encoder getEncoder() { return new Encoder(LETTERS_AND_DIGITS + "+/", true); }
    public static Encoder getUrlEncoder() { return new Encoder(LETTERS_AND_DIGITS + "-_", true); }
    public static Decoder getDecoder() { return new Decoder(LETTERS_AND_DIGITS + "+/", false); }
    public static Decoder getUrlDecoder() { return new Decoder(LETTERS_AND_DIGITS + "-_", false); }
    public static Decoder getMimeDecoder() { return new Decoder(LETTERS_AND_DIGITS + "+/", true); }

    public static class Encoder {
        private final String alphabet;
        private final boolean padded;

        private Encoder(String alphabet, boolean padded) {
            this.alphabet = alphabet;
            this.padded = padded;
        }

        public Encoder withoutPadding() { return new Encoder(alphabet, false); }
        public byte[] encode(byte[] bytes) { return encodeToString(bytes).getBytes(ISO_8859_1); }

        public String encodeToString(byte[] bytes) {
            StringBuilder text = new StringBuilder();
            int bits = 0;
            int count = 0;
            for (byte value : bytes) {
                bits = bits << 8 | value & 0xff;
                for (count += 8; count >= 6; count -= 6) text.append(alphabet.charAt(bits >> count - 6 & 63));
            }
            if (count > 0) text.append(alphabet.charAt(bits << 6 - count & 63));
            return text.repeat("=", padded ? -text.length() & 3 : 0).toString();
        }
    }

    public static class Decoder {
        private final String alphabet;
        private final boolean skipsOthers;

        private Decoder(String alphabet, boolean skipsOthers) {
            this.alphabet = alphabet;
            this.skipsOthers = skipsOthers;
        }

        public byte[] decode(byte[] text) { return decode(new String(text, ISO_8859_1)); }

        public byte[] decode(String text) {
            java.io.ByteArrayOutputStream bytes = new java.io.ByteArrayOutputStream();
            int bits = 0;
            int count = 0;
            int padding = 0;
            for (char c : text.toCharArray()) {
                int digit = alphabet.indexOf(c);
                if (c == '=') {
                    padding++;
                } else if (digit >= 0 && padding == 0) {
                    bits = bits << 6 | digit;
                    if ((count += 6) >= 8) bytes.write(bits >> (count -= 8));
                } else if (digit >= 0 || !skipsOthers) {
                    throw new IllegalArgumentException("Illegal base64 character " + Integer.toHexString(c));
                }
            }
            if (count == 6) throw new IllegalArgumentException("Last unit does not have enough valid bits");
            if (padding != 0 && padding != count / 2) throw new IllegalArgumentException("Input byte array has wrong 4-byte ending unit");
            return bytes.toByteArray();
        }
    }
}
