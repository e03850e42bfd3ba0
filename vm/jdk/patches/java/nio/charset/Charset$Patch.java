package java.nio.charset;

import java.io.UnsupportedEncodingException;
import java.nio.*;
import java.util.Arrays;
import sun.nio.cs.*;

/** What the core library's {@code String} needs of a charset. */
final class Charset$Patch {
    private static native byte[] toUtf8(String text);
    private static native String fromUtf8(byte[] bytes, int from, int count);

    public static Charset named(String name) throws UnsupportedEncodingException {
        try {
            return Charset.forName(java.util.Objects.requireNonNull(name));
        } catch (IllegalArgumentException e) {
            throw new UnsupportedEncodingException(name);
        }
    }

    public byte[] bytes(String text) {
        if ((Object) this == UTF_8.INSTANCE) return toUtf8(text);
        ByteBuffer bytes = ((Charset) (Object) this).encode(CharBuffer.wrap(text.toCharArray()));
        return Arrays.copyOf(bytes.array(), bytes.limit());
    }

    public String text(byte[] bytes, int from, int count) {
        if ((Object) this == ISO_8859_1.INSTANCE) return new String(bytes, 0, from, count);
        // Only the JDK's decoder knows how many bytes of bad input it replaces at once.
        String text = (Object) this == UTF_8.INSTANCE ? fromUtf8(bytes, from, count) : null;
        return text != null && text.indexOf(0xfffd) < 0 ? text : ((Charset) (Object) this).decode(ByteBuffer.wrap(bytes, from, count)).toString();
    }
}
