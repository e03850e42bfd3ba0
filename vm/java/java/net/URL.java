package java.net;

import java.io.IOException;
import java.io.InputStream;

/** A resource on the class path. No other place can be named. */
public final class URL {
    private final String name;
    /** How many resources of that name come before it. */
    private final int index;

    private URL(String name, int index) {
        this.name = name;
        this.index = index;
    }

    /** Not in the JDK: null if there is no such resource. */
    public static URL ofResource(String name, int index) { return ClassLoader.open(name, index) == null ? null : new URL(name, index); }

    public InputStream openStream() throws IOException { return ClassLoader.open(name, index); }
    public String getPath() { return "/" + name; }
    public String toString() { return "classpath:" + getPath() + (index > 0 ? "#" + index : ""); }
    public boolean equals(Object other) { return other instanceof URL url && url.name.equals(name) && url.index == index; }
    public int hashCode() { return name.hashCode(); }
}
