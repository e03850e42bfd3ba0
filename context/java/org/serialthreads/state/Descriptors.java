package org.serialthreads.state;

import java.util.ArrayList;
import java.util.List;

/** Takes apart the types of a class file. */
final class Descriptors {
    private Descriptors() {}

    static List<String> parameters(String method) {
        List<String> types = new ArrayList<>();
        for (int start = 1, end; method.charAt(start) != ')'; start = end) {
            end = start;
            while (method.charAt(end) == '[') end++;
            end = (method.charAt(end) == 'L' ? method.indexOf(';', end) : end) + 1;
            types.add(method.substring(start, end));
        }
        return types;
    }

    static String result(String method) {
        return method.substring(method.indexOf(')') + 1);
    }

    /** Null for an array or a primitive type. */
    static String className(String type) {
        return type.startsWith("L") ? type.substring(1, type.length() - 1).replace('/', '.') : null;
    }

    static int slots(String type) {
        return type.equals("V") ? 0 : type.equals("J") || type.equals("D") ? 2 : 1;
    }

    /** A name or a descriptor without the digits that follow a dollar sign, which an edit elsewhere changes. */
    static String unnumbered(String name) {
        if (name.indexOf('$') < 0) return name;
        StringBuilder text = new StringBuilder();
        boolean isInNumber = false;
        for (char unit : name.toCharArray()) {
            if (isInNumber && unit >= '0' && unit <= '9') continue;
            isInNumber = unit == '$';
            text.append(unit);
        }
        return text.toString();
    }
}
