package java.net;

import java.io.IOException;
import java.io.InputStream;

/** A resource on the class path. No other place can be named. */
public final class URL {
    private final String name;

    private URL(String name) { this.name = name; }

    /** Not in the JDK: null if there is no such resource. */
    public static URL ofResource(String name) {
        return ClassLoader.getSystemResourceAsStream(name) == null ? null : new URL(name);
    }

    public InputStream openStream() throws IOException { return ClassLoader.getSystemResourceAsStream(name); }
    public String getPath() { return "/" + name; }
    public String toString() { return "classpath:" + getPath(); }
    public boolean equals(Object other) { return other instanceof URL url && url.name.equals(name); }
    public int hashCode() { return name.hashCode(); }
}
