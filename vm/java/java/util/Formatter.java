package java.util;

import java.io.IOException;
import java.io.UncheckedIOException;

public final class Formatter implements java.io.Closeable, java.io.Flushable {
    private final Appendable out;

    public Formatter() { this(new StringBuilder(48)); }
    public Formatter(Appendable out) { this.out = out; }
    public Formatter(Locale locale) { this(); }
    public Formatter(Appendable out, Locale locale) { this(out); }

    public Appendable out() { return out; }
    public String toString() { return out.toString(); }
    public Formatter format(Locale locale, String format, Object... arguments) { return format(format, arguments); }

    public void flush() throws IOException {
        if (out instanceof java.io.Flushable target) target.flush();
    }

    public void close() throws IOException {
        if (out instanceof java.io.Closeable target) target.close();
    }

    public Formatter format(String format, Object... arguments) {
        try {
            int done = 0;
            int ordinary = 0;
            int index = -1;
            for (int percent; (percent = format.indexOf('%', done)) >= 0;) {
                out.append(format, done, percent);
                FormatField field = new FormatField(format, percent);
                done = field.end;
                Object argument = null;
                if (field.takesArgument()) {
                    index = field.has('<') ? index : field.position > 0 ? field.position - 1 : ordinary++;
                    if (index < 0 || arguments != null && index >= arguments.length) {
                        throw new MissingFormatArgumentException("Format specifier '" + field + "'");
                    }
                    if (arguments != null) argument = arguments[index];
                }
                out.append(field.apply(argument));
            }
            out.append(format, done, format.length());
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
