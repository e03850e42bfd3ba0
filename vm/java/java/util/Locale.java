package java.util;

/** Only the locales that format and change case as the root locale does. */
public final class Locale {
    public static final Locale ROOT = new Locale("");
    public static final Locale ENGLISH = new Locale("en");
    public static final Locale US = new Locale("en_US");
    public static final Locale UK = new Locale("en_GB");

    private static Locale current = US;

    private final String name;

    private Locale(Object name) { this.name = name.toString(); }

    public static Locale getDefault() { return current; }
    public static void setDefault(Locale locale) { current = Objects.requireNonNull(locale); }
    public String toString() { return name; }
}
