package java.util.regex;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;

/** Reads a regular expression. */
final class Parser {
    private static final String FLAG_LETTERS = "dixm su";
    private static final int UNBOUNDED = Integer.MAX_VALUE;

    private final String source;
    private int flags;
    private int at;
    private boolean quoting;
    /** An upper bound on the length of any text that the part read so far can match. */
    private long longest;
    int groups;
    int loops;
    final Map<String, Integer> names = new HashMap<>();

    Parser(String source, int flags) {
        this.source = source;
        this.flags = flags;
        if (flags < 0 || flags >= 2 * Pattern.UNICODE_CASE) throw new IllegalArgumentException("the embedded VM lacks the pattern flags " + flags);
    }

    Piece whole() {
        Piece piece = alternatives();
        if (more()) throw error("Unmatched closing ')'", at - 1);
        return piece;
    }

    private PatternSyntaxException error(String problem, int index) {
        return new PatternSyntaxException(problem, source, index);
    }

    private boolean has(int flag) { return (flags & flag) != 0; }

    /** Whether anything is left, after passing quotation marks and comments. */
    private boolean more() {
        while (at < source.length()) {
            if (source.startsWith(quoting ? "\\E" : "\\Q", at)) {
                quoting = !quoting;
                at += 2;
            } else if (quoting || !has(Pattern.COMMENTS) || source.charAt(at) > ' ' && source.charAt(at) != '#') {
                return true;
            } else {
                at = source.charAt(at) == '#' ? (source + "\n").indexOf('\n', at) : at + 1;
            }
        }
        return false;
    }

    private boolean sees(String syntax) { return more() && !quoting && source.startsWith(syntax, at); }

    private boolean skip(String syntax) {
        boolean found = sees(syntax);
        if (found) at += syntax.length();
        return found;
    }

    private int next() {
        if (at == source.length()) throw error("Unescaped trailing backslash", at);
        int c = source.codePointAt(at);
        at += Character.charCount(c);
        return c;
    }

    private String until(char end) {
        int start = at;
        at = source.indexOf(end, at) + 1;
        if (at == 0) throw error("Missing '" + end + "'", source.length());
        return source.substring(start, at - 1);
    }

    private int number(int radix, int mostDigits, int largest) {
        int start = at;
        int value = 0;
        for (int digit; at < source.length() && at - start < mostDigits && (digit = Character.digit(source.charAt(at), radix)) >= 0; at++) {
            if ((long) value * radix + digit > largest) break;
            value = value * radix + digit;
        }
        if (at == start) throw error(radix == 10 ? "Illegal repetition" : "Illegal escape sequence", at);
        return value;
    }

    private Piece alternatives() {
        Piece sequence = null;
        while (more() && !sees("|") && !sees(")")) {
            Piece piece = quantified();
            sequence = sequence == null ? piece : sequence.then(piece);
        }
        if (sequence == null) sequence = rest -> rest;
        return skip("|") ? sequence.or(alternatives()) : sequence;
    }

    private Piece quantified() {
        long before = longest;
        Piece piece = atom();
        int min = sees("+") ? 1 : 0;
        int max = sees("?") ? 1 : UNBOUNDED;
        if (skip("{")) {
            min = number(10, 10, UNBOUNDED);
            max = !skip(",") ? min : sees("}") ? UNBOUNDED : number(10, 10, UNBOUNDED);
            if (!skip("}")) throw error("Unclosed counted closure", at);
            if (max < min) throw error("Illegal repetition range", at - 1);
        } else if (!skip("*") && !skip("+") && !skip("?")) {
            return piece;
        }
        longest = Math.min(before + (longest - before) * max, UNBOUNDED);
        return skip("+") ? piece.repeated(min, max, true, loops++).atomic() : piece.repeated(min, max, !skip("?"), loops++);
    }

    private Piece atom() {
        longest += 2;
        if (sees("*") || sees("+") || sees("?")) throw error("Dangling meta character '" + source.charAt(at) + "'", at);
        if (sees("{")) throw error("Illegal repetition", at + 1);
        if (skip("(")) return group();
        if (skip("[")) return new Piece.Single(characterClass());
        boolean unix = has(Pattern.UNIX_LINES);
        boolean lines = has(Pattern.MULTILINE);
        if (skip(".")) return new Piece.Single(has(Pattern.DOTALL) ? c -> true : c -> !Matcher.endsLine(c, unix));
        if (lines && skip("^")) return Piece.test((m, i) -> m.atLineStart(i, unix));
        if (skip("^") || skip("\\A")) return Piece.test((m, i) -> i == m.from);
        if (skip("$")) return Piece.test((m, i) -> m.atLineEnd(i, unix, lines));
        if (skip("\\Z")) return Piece.test((m, i) -> m.atLineEnd(i, unix, false));
        if (skip("\\z")) return Piece.test((m, i) -> i == m.to);
        if (skip("\\G")) return Piece.test((m, i) -> i == m.previousEnd);
        if (skip("\\b")) return Piece.test((m, i) -> m.inWord(i - 1) != m.inWord(i));
        if (skip("\\B")) return Piece.test((m, i) -> m.inWord(i - 1) == m.inWord(i));
        if (skip("\\R")) return new Parser("\r\n|\\v", 0).whole();
        if (skip("\\k<")) return backReference(names.get(until('>')));
        if (sees("\\") && at + 1 < source.length() && source.charAt(at + 1) >= '1' && source.charAt(at + 1) <= '9') {
            at++;
            return backReference(number(10, 9, Math.max(groups, 9)));
        }
        IntPredicate named = namedSet();
        if (named != null) return new Piece.Single(named);
        int c = character();
        return new Piece.Single(range(c, c));
    }

    private Piece backReference(Integer group) {
        if (group == null) throw error("named capturing group does not exist", at - 1);
        boolean anyCase = has(Pattern.CASE_INSENSITIVE);
        longest = UNBOUNDED;
        return rest -> (m, i) -> {
            if (group > m.groupCount() || m.bounds[2 * group + 1] < 0) return false;
            int length = m.bounds[2 * group + 1] - m.bounds[2 * group];
            return length <= m.to - i && m.text.regionMatches(anyCase, i, m.text, m.bounds[2 * group], length) && rest.matches(m, i + length);
        };
    }

    private Piece group() {
        int outerFlags = flags;
        long before = longest;
        Piece piece;
        if (sees("?=") || sees("?!")) {
            boolean wanted = skip("?=") || !skip("?!");
            piece = alternatives().lookingAhead(wanted);
        } else if (sees("?<=") || sees("?<!")) {
            boolean wanted = skip("?<=") || !skip("?<!");
            longest = 0;
            piece = alternatives().lookingBehind(wanted, (int) Math.min(longest, UNBOUNDED));
            longest = before;
        } else if (skip("?>")) {
            piece = alternatives().atomic();
        } else if (!sees("?<") && skip("?")) {
            for (boolean on = true; !skip(":");) {
                if (skip(")")) return rest -> rest;
                if (skip("-")) on = false;
                int flag = more() ? FLAG_LETTERS.indexOf(next()) : -1;
                if (flag < 0) throw error("Unknown inline modifier", at - 1);
                flags = on ? flags | 1 << flag : flags & ~(1 << flag);
            }
            piece = alternatives();
        } else {
            int group = ++groups;
            if (skip("?<")) names.put(until('>'), group);
            piece = alternatives().captured(group);
        }
        if (!skip(")")) throw error("Unclosed group", at);
        flags = outerFlags;
        return piece;
    }

    private IntPredicate characterClass() {
        boolean negated = skip("^");
        IntPredicate set = member();
        while (!skip("]")) set = skip("&&") ? set.and(members()) : set.or(member());
        return negated ? set.negate() : set;
    }

    private IntPredicate members() {
        IntPredicate set = member();
        while (!sees("]") && !sees("&&")) set = set.or(member());
        return set;
    }

    private IntPredicate member() {
        if (!more()) throw error("Unclosed character class", at - 1);
        if (skip("[")) return characterClass();
        IntPredicate named = namedSet();
        if (named != null) return named;
        int low = character();
        int high = !sees("-]") && !sees("-[") && skip("-") && more() ? character() : low;
        if (high < low) throw error("Illegal character range", at - 1);
        return range(low, high);
    }

    private IntPredicate range(int low, int high) {
        IntPredicate exact = c -> c >= low && c <= high;
        if (!has(Pattern.CASE_INSENSITIVE)) return exact;
        int cased = has(Pattern.UNICODE_CASE) ? Character.MAX_CODE_POINT : 127;
        return c -> exact.test(c) || c <= cased && (exact.test(Character.toLowerCase(c)) || exact.test(Character.toUpperCase(c)));
    }

    private int character() {
        if (!skip("\\")) return next();
        int c = next();
        int control = "tnrfae".indexOf(c);
        if (control >= 0) return "\t\n\r\f\007\033".charAt(control);
        if (c == '0') return number(8, 3, 255);
        if (c == 'c') return next() ^ 64;
        if (c == 'u') return number(16, 4, 0xffff);
        if (c == 'x') return skip("{") ? Integer.parseInt(until('}'), 16) : number(16, 2, 255);
        if (c < 128 && Character.isLetterOrDigit(c)) throw error("Illegal/unsupported escape sequence", at - 1);
        return c;
    }

    /** A set such as \d or \p{Alpha}, or null if none is next. */
    private IntPredicate namedSet() {
        if (!sees("\\") || at + 1 == source.length() || "dDsSwWhHvVpP".indexOf(source.charAt(at + 1)) < 0) return null;
        at++;
        int letter = next();
        String name = (letter | 32) != 'p' ? "\\" + (char) (letter | 32) : skip("{") ? until('}') : Character.toString(next());
        IntPredicate set = setNamed(name);
        return letter < 'a' ? set.negate() : set;
    }

    private IntPredicate setNamed(String name) {
        String ranges = switch (name) {
            case "\\d", "Digit" -> "09";
            case "\\s", "Space" -> "\t\r  ";
            case "\\w" -> "azAZ09__";
            case "\\h" -> "  \t\t\u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000";
            case "\\v" -> "\n\r\u0085\u0085\u2028\u2029";
            case "Lower" -> has(Pattern.CASE_INSENSITIVE) ? "azAZ" : "az";
            case "Upper" -> has(Pattern.CASE_INSENSITIVE) ? "azAZ" : "AZ";
            case "Alpha" -> "azAZ";
            case "Alnum" -> "azAZ09";
            case "XDigit" -> "afAF09";
            case "Punct" -> "!/:@[`{~";
            case "Graph" -> "!~";
            case "Print" -> " ~";
            case "Blank" -> "  \t\t";
            case "Cntrl" -> "\0\037\177\177";
            case "ASCII" -> "\0\177";
            default -> null;
        };
        if (ranges == null) return category(name.startsWith("Is") ? name.substring(2) : name);
        return c -> {
            for (int i = 0; i < ranges.length(); i += 2) {
                if (c >= ranges.charAt(i) && c <= ranges.charAt(i + 1)) return true;
            }
            return false;
        };
    }

    private IntPredicate category(String name) {
        if (name.equals("Alphabetic")) return Character::isAlphabetic;
        // Two letters for each value of Character.getType.
        String all = "CnLuLlLtLmLoMnMeMcNdNlNoZsZlZpCcCf??CoCsPdPsPePcPoSmScSkSoPiPf";
        if (name.isEmpty() || name.length() > 2 || all.indexOf(name) % 2 != 0) throw error("Unknown character property name {" + name + "}", at - 1);
        return c -> all.startsWith(name, 2 * Character.getType(c));
    }
}
