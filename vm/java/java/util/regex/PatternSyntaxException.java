package java.util.regex;

public class PatternSyntaxException extends IllegalArgumentException {
    private final String description;

    public PatternSyntaxException(String description, String source, int index) {
        super(description + (index < 0 ? "" : " near index " + index) + "\n" + source
                + (index >= 0 && index < source.length() ? "\n" + " ".repeat(index) + "^" : ""));
        this.description = description;
    }

    public String getDescription() { return description; }
}
