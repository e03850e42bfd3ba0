// java 25
import java.util.*;
import java.util.regex.*;

/** Regular expressions, written out and random. */
public class Expressions {
    static final Random RANDOM = new Random(3);

    public static void main(String[] arguments) {
        String[] texts = {"", "LDA #$1f,X ; load\r\n  sta 0x0400\n", "aaa.b-c_d [1]", "Ab\u00e9\ud83d\ude00 12.5e3"};
        for (String source : new String[] {"\\s+", "", "(?i)(?<op>[a-z]{3}) +#?\\$?(\\p{XDigit}+)", "(?m)^\\s*\\w+", "$", "(?m)$", "(?s).+", ".", "\\R", "\\b", "(.)\\1",
            "[^\\w&&[^ ]]", "[\\]\\[.-]", "\\Q.b-\\E", "(?<=\\d)(?=\\D)", "(?<![a-z]{2})a", "\\p{L}+", "\\p{Lu}", "-?\\d+(\\.\\d*)?(e\\d+)?", "(?x) a  a # two",
            "\\x41|\\u00e9|\\061", "a++a", "(?>a|aa)\\.", "(?i:a)b", "\\G.", "(", "a)", "[a", "*", "a{2,1}", "[z-a]", "\\y", "a\\"}) {
            for (String text : texts) check(source, text);
        }
        for (int i = 0; i < 1500; i++) {
            StringBuilder text = new StringBuilder();
            for (int n = RANDOM.nextInt(9); n > 0; n--) text.append("abc".charAt(RANDOM.nextInt(3)));
            check(random(3), text.toString());
        }
        System.out.println("x".repeat(200_000).matches("[xy]*") + " " + "ab12".replaceAll("(?<l>[a-z])|(\\d)", "<${l}$2\\$>"));
    }

    static String random(int depth) {
        String atom = String.valueOf("abc.".charAt(RANDOM.nextInt(4)));
        String[] counts = {"*", "+", "?", "*?", "+?", "{2}", "{1,2}", "??"};
        return switch (depth == 0 ? 0 : RANDOM.nextInt(6)) {
            case 0 -> atom;
            case 1 -> atom + counts[RANDOM.nextInt(counts.length)];
            case 2 -> "(?:" + random(depth - 1) + ")" + counts[RANDOM.nextInt(counts.length)];
            case 3 -> "(?:" + random(depth - 1) + "|" + random(depth - 1) + ")";
            default -> random(depth - 1) + random(depth - 1);
        };
    }

    static void check(String source, String text) {
        StringBuilder line = new StringBuilder(source + " on " + text + ": ");
        try {
            for (Matcher matcher = Pattern.compile(source).matcher(text); matcher.find(); line.append(' ')) {
                for (int group = 0; group <= matcher.groupCount(); group++) line.append(matcher.start(group) + "-" + matcher.end(group) + ",");
            }
            line.append(text.matches(source)).append(Arrays.toString(text.split(source))).append(Arrays.toString(text.split(source, 2)));
        } catch (PatternSyntaxException e) {
            line.append(e.getMessage());
        }
        System.out.println(line.toString().replace("\n", "\\n").replace("\r", "\\r"));
    }
}
