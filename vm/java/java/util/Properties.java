package java.util;

import java.io.*;
import java.nio.charset.StandardCharsets;

public class Properties extends Hashtable<Object, Object> {
    private static final String BLANKS = " \t\f";

    protected Properties defaults;

    public Properties() {}
    public Properties(Properties defaults) { this.defaults = defaults; }

    public Object setProperty(String key, String value) { return put(key, value); }
    public String getProperty(String key) { return getProperty(key, null); }

    public void load(InputStream in) throws IOException {
        load(new InputStreamReader(in, StandardCharsets.ISO_8859_1));
    }

    public String getProperty(String key, String otherwise) {
        return get(key) instanceof String value ? value : defaults == null ? otherwise : defaults.getProperty(key, otherwise);
    }

    public Set<String> stringPropertyNames() {
        Set<String> names = new HashSet<>(defaults == null ? Set.of() : defaults.stringPropertyNames());
        forEach((key, value) -> {
            if (key instanceof String name && value instanceof String) names.add(name);
        });
        return Collections.unmodifiableSet(names);
    }

    public void load(Reader in) throws IOException {
        BufferedReader lines = new BufferedReader(in);
        StringBuilder entry = new StringBuilder();
        for (String line; (line = lines.readLine()) != null;) {
            line = line.substring(afterBlanks(line, 0));
            if (entry.isEmpty() && (line.startsWith("#") || line.startsWith("!"))) continue;
            int backslashes = 0;
            while (line.startsWith("\\", line.length() - 1 - backslashes)) backslashes++;
            entry.append(line, 0, line.length() - backslashes % 2);
            if (backslashes % 2 == 0) add(entry);
        }
        add(entry);
    }

    private void add(StringBuilder entry) {
        String text = entry.toString();
        entry.setLength(0);
        int keyEnd = 0;
        while (keyEnd < text.length() && (BLANKS + "=:").indexOf(text.charAt(keyEnd)) < 0) keyEnd += text.charAt(keyEnd) == '\\' ? 2 : 1;
        int start = afterBlanks(text, keyEnd);
        if (text.startsWith("=", start) || text.startsWith(":", start)) start = afterBlanks(text, start + 1);
        if (!text.isEmpty()) put(unescaped(text.substring(0, keyEnd)), unescaped(text.substring(start)));
    }

    private static int afterBlanks(String text, int at) {
        while (at < text.length() && BLANKS.indexOf(text.charAt(at)) >= 0) at++;
        return at;
    }

    private static String unescaped(String text) {
        StringBuilder plain = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c != '\\') {
                plain.append(c);
            } else if ((c = text.charAt(++i)) != 'u') {
                int control = "tnrf".indexOf(c);
                plain.append(control < 0 ? c : "\t\n\r\f".charAt(control));
            } else {
                String digits = text.substring(i + 1, Math.min(i + 5, text.length()));
                if (!digits.matches("\\p{XDigit}{4}")) throw new IllegalArgumentException("Malformed \\uxxxx encoding.");
                plain.append((char) Integer.parseInt(digits, 16));
                i += 4;
            }
        }
        return plain.toString();
    }
}
