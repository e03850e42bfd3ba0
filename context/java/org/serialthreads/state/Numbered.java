package org.serialthreads.state;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A lambda or an anonymous class, which a compiler only numbers, among those that are like it. Its marks let another
 * build tell which of its own it has become.
 */
final class Numbered {
    /** The marks of its shape. Those from {@code ORIGINS} on are the {@link Captures}. */
    static final int FAMILY = 1, RANK = 2, CODE = 3, TWINS = 4, OTHERS = 5, ORIGINS = 6;

    /** Local classes of one name in several methods are numbered too. */
    enum Sort { PLAIN, WOVEN, ANONYMOUS, LOCAL }

    private static final ClassValue<Map<Object, Map<Long, List<Numbered>>>> FAMILIES =
            new ClassValue<Map<Object, Map<Long, List<Numbered>>>>() {
                @Override
                protected Map<Object, Map<Long, List<Numbered>>> computeValue(Class<?> host) {
                    return new ConcurrentHashMap<>();
                }
            };

    /** What a file calls it. For a plain lambda, that is the part between its host and its interface. */
    final String name;
    /** The compiler's name of the lambda's method, or of the class. */
    private final String compiled;
    private final Class<?> host;
    private final Sort sort;
    private final long familyHash;
    private final List<Numbered> family;
    private final int rank;
    private volatile Long code;

    private Numbered(Class<?> host, Sort sort, String name, String compiled, String kin, List<Numbered> family) {
        this.host = host;
        this.sort = sort;
        this.name = name;
        this.compiled = compiled;
        this.family = family;
        familyHash = CodeHash.of(kin);
        rank = family.size();
    }

    /** Null for a class that has a name of its own, and for a method reference. */
    static Numbered of(Class<?> type) {
        String name = type.getName();
        Sort sort = Lambdas.isLambda(type) ? Sort.PLAIN : Lambdas.isWoven(type) ? Sort.WOVEN
                : Names.localName(name) != null ? Sort.LOCAL : Sort.ANONYMOUS;
        String compiled = isClass(sort) ? name : Lambdas.methodOf(type);
        if (isClass(sort) && type.isSynthetic() || sort != Sort.LOCAL && Names.number(compiled) < 0) return null;
        String outer = isClass(sort) ? name.substring(0, name.lastIndexOf('$')) : Lambdas.hostOf(type);
        Class<?> host = Names.load(outer, type.getClassLoader());
        if (host == null) return null;
        for (List<Numbered> family : families(host, sort, Names.localName(compiled)).values()) {
            for (Numbered each : family) {
                if (each.compiled.equals(compiled)) return each;
            }
        }
        return null;
    }

    /** The one that has had these marks in another build. Null if it is gone, or could be any of several. */
    static Numbered find(Class<?> host, Sort sort, Shape saved) {
        long[] marks = saved.marks();
        List<Numbered> family = families(host, sort, Names.localName(saved.name)).get(marks[FAMILY]);
        if (family == null) return null;
        if (marks[RANK] >= 0 && marks[RANK] < family.size()) {
            // Either it or all the others are as they were.
            Numbered same = family.get((int) marks[RANK]);
            if (same.code() == marks[CODE] || same.others() == marks[OTHERS]) return same;
        }
        for (Numbered moved : family) {
            if (moved.code() == marks[CODE] && moved.twins() == marks[TWINS]) return moved;
        }
        return null;
    }

    /** If its loader gives no class files, it is known only by its name. */
    boolean hasFile() {
        return ClassFiles.of(host) != null;
    }

    long[] marks(Layout layout) {
        long[] origins = isClass(sort) || body() == null ? new long[0] : Captures.origins(layout, body());
        long[] marks = new long[ORIGINS + origins.length];
        marks[FAMILY] = familyHash;
        marks[RANK] = rank;
        marks[CODE] = code();
        marks[TWINS] = twins();
        marks[OTHERS] = others();
        System.arraycopy(origins, 0, marks, ORIGINS, origins.length);
        return marks;
    }

    private static boolean isClass(Sort sort) {
        return sort == Sort.ANONYMOUS || sort == Sort.LOCAL;
    }

    private Routine body() {
        List<Routine> named = Lambdas.methodsNamed(ClassFiles.of(host), compiled);
        return named.isEmpty() ? null : named.get(0);
    }

    private long code() {
        if (code != null) return code;
        if (!isClass(sort)) return code = body() == null ? 0 : body().hash();
        return code = CodeHash.ofAnonymous(ClassFiles.find(compiled, host), 0);
    }

    private int twins() {
        int count = 0;
        for (Numbered other : family) {
            if (other != this && other.code() == code()) count++;
        }
        return count;
    }

    private long others() {
        long hash = 0;
        for (Numbered other : family) hash = CodeHash.mix(hash, other == this ? 0 : other.code());
        return hash;
    }

    /** For local classes, only that of one name. */
    private static Map<Long, List<Numbered>> families(Class<?> host, Sort sort, String localName) {
        Object key = sort == Sort.LOCAL ? localName : sort;
        Map<Long, List<Numbered>> families = FAMILIES.get(host).get(key);
        if (families != null) return families;
        families = new HashMap<>();
        Map<String, String> woven = sort == Sort.WOVEN ? Lambdas.wovenClasses(host) : null;
        Map<String, List<String>> groups = sort == Sort.LOCAL ? Names.localClasses(host, localName)
                : sort == Sort.ANONYMOUS ? Names.bySupertype(host.getName(), host.getClassLoader())
                : bodies(host, woven);
        for (Map.Entry<String, List<String>> group : groups.entrySet()) {
            List<Numbered> family = new ArrayList<>();
            for (String compiled : group.getValue()) {
                String name = isClass(sort) ? Names.stable(compiled, host.getClassLoader())
                        : woven != null ? woven.get(compiled)
                        : group.getKey() + " " + (family.size() + 1) + "/" + group.getValue().size();
                family.add(new Numbered(host, sort, name, compiled, group.getKey(), family));
            }
            families.put(family.get(0).familyHash, family);
        }
        // A file could name any number of others.
        if (!families.isEmpty()) FAMILIES.get(host).put(key, families);
        return families;
    }

    /** The methods of its lambdas in order, by where they are written and by their types of parameters in any order. */
    private static Map<String, List<String>> bodies(Class<?> host, Map<String, String> woven) {
        Map<String, Method> inOrder = new TreeMap<>();
        for (Method method : host.getDeclaredMethods()) {
            String name = method.getName();
            if (!name.contains("lambda") || Names.number(name) < 0 || isGenerated(method)) continue;
            if (woven == null || woven.containsKey(name)) inOrder.put((char) name.length() + name, method);
        }
        Map<String, List<String>> groups = new HashMap<>();
        for (Method method : inOrder.values()) {
            List<String> types = new ArrayList<>();
            for (Class<?> type : method.getParameterTypes()) types.add(Descriptors.unnumbered(type.getName()));
            Collections.sort(types);
            String name = method.getName();
            String kin = name.substring(0, name.lastIndexOf('$') + 1) + "(" + String.join(",", types) + ")";
            if (woven != null) kin += Names.load(woven.get(name), host.getClassLoader()).getInterfaces()[0].getName();
            if (!groups.containsKey(kin)) groups.put(kin, new ArrayList<>());
            groups.get(kin).add(name);
        }
        return groups;
    }

    private static boolean isGenerated(Method method) {
        String parameters = "";
        for (Class<?> parameter : method.getParameterTypes()) parameters += parameter.getName().replace('.', '/') + ";";
        return Routine.isGenerated(method.getModifiers(), method.getName(), parameters);
    }
}
