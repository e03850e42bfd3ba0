package java.util.regex;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

public final class Pattern implements java.io.Serializable {
    public static final int UNIX_LINES = 1;
    public static final int CASE_INSENSITIVE = 2;
    public static final int COMMENTS = 4;
    public static final int MULTILINE = 8;
    public static final int LITERAL = 16;
    public static final int DOTALL = 32;
    public static final int UNICODE_CASE = 64;

    /** String.split and its kin compile the same few expressions again and again. */
    private static final Pattern[] RECENT = new Pattern[32];

    private final String source;
    private final int flags;
    final Step program;
    final int groups;
    final int loops;
    final Map<String, Integer> names;

    private Pattern(String source, int flags) {
        this.source = source;
        this.flags = flags;
        Parser parser = new Parser((flags & LITERAL) != 0 ? quote(source) : source, flags);
        program = parser.whole().before(Matcher::accept);
        groups = parser.groups;
        loops = parser.loops;
        names = parser.names;
    }

    public static Pattern compile(String source) { return compile(source, 0); }

    public static Pattern compile(String source, int flags) {
        int place = source.hashCode() & RECENT.length - 1;
        Pattern known = RECENT[place];
        return known != null && known.flags == flags && known.source.equals(source) ? known : (RECENT[place] = new Pattern(source, flags));
    }

    public static boolean matches(String source, CharSequence text) { return compile(source).matcher(text).matches(); }
    public static String quote(String text) { return "\\Q" + text.replace("\\E", "\\E\\\\E\\Q") + "\\E"; }
    public Matcher matcher(CharSequence text) { return new Matcher(this, text); }
    public String pattern() { return source; }
    public String toString() { return source; }
    public int flags() { return flags; }
    public Predicate<String> asPredicate() { return text -> matcher(text).find(); }
    public Predicate<String> asMatchPredicate() { return text -> matcher(text).matches(); }
    public Stream<String> splitAsStream(CharSequence text) { return Stream.of(split(text)); }
    public String[] split(CharSequence text) { return split(text, 0); }

    public String[] split(CharSequence input, int limit) {
        String text = input.toString();
        List<String> parts = new ArrayList<>();
        int done = 0;
        for (Matcher matcher = matcher(text); parts.size() + 1 != limit && matcher.find(); done = matcher.end()) {
            if (matcher.end() > 0) parts.add(text.substring(done, matcher.start()));
        }
        parts.add(text.substring(done));
        while (limit == 0 && done > 0 && !parts.isEmpty() && parts.getLast().isEmpty()) parts.removeLast();
        return parts.toArray(new String[parts.size()]);
    }
}
