package java.util;

public final class StringJoiner {
    private final String delimiter;
    private final String prefix;
    private final String suffix;
    private String ifEmpty;
    private StringBuilder parts;

    public StringJoiner(CharSequence delimiter) { this(delimiter, "", ""); }

    public StringJoiner(CharSequence delimiter, CharSequence prefix, CharSequence suffix) {
        this.delimiter = delimiter.toString();
        this.prefix = prefix.toString();
        this.suffix = suffix.toString();
    }

    public StringJoiner setEmptyValue(CharSequence text) {
        ifEmpty = text.toString();
        return this;
    }

    public StringJoiner add(CharSequence part) {
        parts = (parts == null ? new StringBuilder() : parts.append(delimiter)).append(part);
        return this;
    }

    public StringJoiner merge(StringJoiner other) { return other.parts == null ? this : add(other.parts.toString()); }

    public String toString() {
        return parts != null ? prefix + parts + suffix : ifEmpty != null ? ifEmpty : prefix + suffix;
    }

    public int length() {
        return parts == null ? toString().length() : prefix.length() + parts.length() + suffix.length();
    }
}
