package org.serialthreads.state;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Stable names for the anonymous classes, which compilers only number. Such a number changes with an edit elsewhere,
 * and may then be that of other code. So a state has the rank among the siblings of the same type, and how many those
 * are.
 */
final class Names {
    /** A compiler skips the number of a class in dead code. */
    private static final int LONGEST_GAP = 4;
    private static final int MOST_DIGITS = 9;
    /** For a top-level class: what {@link #siblings} has found in it, by the name in front of the numbers. */
    private static final ClassValue<Map<String, Map<String, String>>> KNOWN =
            new ClassValue<Map<String, Map<String, String>>>() {
                @Override
                protected Map<String, Map<String, String>> computeValue(Class<?> topLevel) {
                    return new ConcurrentHashMap<>();
                }
            };

    private Names() {}

    static String of(Class<?> type) {
        return Kinds.isLibrary(type) ? type.getName() : stable(type.getName(), type.getClassLoader());
    }

    /** Turns {@code a.Cia$2} into <code>a.Cia${a.Event 1/4}</code>. */
    static String stable(String name, ClassLoader loader) {
        if (number(name) < 0 || name.contains("$$")) return name;
        return siblings(name.substring(0, name.lastIndexOf('$')), loader).getOrDefault(name, name);
    }

    /** The other way round. A name that no class has stays as it is. */
    static String compiled(String name, ClassLoader loader) {
        int end = name.indexOf("${");
        if (end < 0) return name;
        String outer = name.substring(0, end);
        while (outer != null && end < name.length()) {
            end = name.indexOf('}', end) + 1;
            outer = end == 0 ? null : siblings(outer, loader).get(name.substring(0, end));
        }
        return outer == null ? name : outer;
    }

    /** The stable names of {@code outer$1} and so on by the compiler's, and the other way round. */
    private static Map<String, String> siblings(String outer, ClassLoader loader) {
        int dollar = outer.indexOf('$');
        Class<?> topLevel = load(dollar < 0 ? outer : outer.substring(0, dollar), loader);
        if (topLevel == null) return Collections.emptyMap();
        Map<String, String> names = KNOWN.get(topLevel).get(outer);
        if (names != null) return names;
        names = new HashMap<>();
        for (Map.Entry<String, List<String>> group : bySupertype(outer, loader).entrySet()) {
            List<String> alike = group.getValue();
            for (int i = 0; i < alike.size(); i++) {
                String stable = stable(outer, loader) + "${" + group.getKey() + " " + (i + 1) + "/" + alike.size()
                        + "}";
                names.put(alike.get(i), stable);
                names.put(stable, alike.get(i));
            }
        }
        // A file could name any number of others.
        if (!names.isEmpty()) KNOWN.get(topLevel).put(outer, names);
        return names;
    }

    /** The compiler's names of the anonymous classes in a class. */
    static Map<String, List<String>> bySupertype(String outer, ClassLoader loader) {
        Map<String, List<String>> groups = new HashMap<>();
        for (int number = 1, lastFound = 0; number - lastFound <= LONGEST_GAP; number++) {
            Class<?> type = load(outer + "$" + number, loader);
            if (type == null) continue;
            lastFound = number;
            if (type.isSynthetic() || type.isInterface()) continue;
            Class<?>[] interfaces = type.getInterfaces();
            boolean onlyImplements = type.getSuperclass() == Object.class && interfaces.length > 0;
            Class<?> supertype = onlyImplements ? interfaces[0] : type.getSuperclass();
            groups.computeIfAbsent(supertype.getName(), key -> new ArrayList<>()).add(type.getName());
        }
        return groups;
    }

    /** {@code Event} for the local class {@code a.Cia$2Event}, and null for any other. */
    static String localName(String name) {
        int start = name.lastIndexOf('$') + 1, end = start;
        while (end < name.length() && Character.isDigit(name.charAt(end))) end++;
        return start > 0 && end > start && end < name.length() ? name.substring(end) : null;
    }

    /** Those of one name in a class, by that name. */
    static Map<String, List<String>> localClasses(Class<?> outer, String name) {
        List<String> names = new ArrayList<>();
        while (true) {
            String next = outer.getName() + "$" + (names.size() + 1) + name;
            if (load(next, outer.getClassLoader()) == null) break;
            names.add(next);
        }
        return names.isEmpty() ? Collections.emptyMap() : Collections.singletonMap(name, names);
    }

    /** The class, not initialised, or null. */
    static Class<?> load(String name, ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException | NoClassDefFoundError e) {
            return null;
        }
    }

    /** The number behind the last dollar sign, or -1. */
    static int number(String name) {
        int start = name.lastIndexOf('$') + 1;
        if (start == 0 || start == name.length() || name.length() - start > MOST_DIGITS) return -1;
        for (int i = start; i < name.length(); i++) {
            if (name.charAt(i) < '0' || name.charAt(i) > '9') return -1;
        }
        return Integer.parseInt(name.substring(start));
    }
}
