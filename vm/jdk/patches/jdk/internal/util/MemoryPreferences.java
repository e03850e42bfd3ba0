package jdk.internal.util;

import java.util.*;
import java.util.prefs.*;

/** Preferences start empty and last as long as the VM, since the host has granted no place for them. */
public final class MemoryPreferences implements PreferencesFactory {
    private final Preferences user = new Node(null, ""), system = new Node(null, "");

    public Preferences userRoot() { return user; }
    public Preferences systemRoot() { return system; }

    private static final class Node extends AbstractPreferences {
        private final Map<String, String> values = new TreeMap<>();

        Node(Node parent, String name) { super(parent, name); }

        protected String getSpi(String key) { return values.get(key); }
        protected void putSpi(String key, String value) { values.put(key, value); }
        protected void removeSpi(String key) { values.remove(key); }
        protected String[] keysSpi() { return values.keySet().toArray(new String[0]); }
        protected AbstractPreferences childSpi(String name) { return new Node(this, name); }
        // The superclass keeps the children.
        protected String[] childrenNamesSpi() { return new String[0]; }
        protected void removeNodeSpi() {}
        protected void syncSpi() {}
        protected void flushSpi() {}
    }
}
