package java.util.regex;

/** The rest of a compiled expression: whether it matches from a position on. Failing leaves the matcher as it was. */
interface Step {
    boolean matches(Matcher matcher, int at);
}
