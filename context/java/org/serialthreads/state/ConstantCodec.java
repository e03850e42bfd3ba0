package org.serialthreads.state;

import java.nio.ByteOrder;
import java.util.Collections;
import java.util.Comparator;

/** The library's constants that are no public enums. The payload is the name. */
final class ConstantCodec extends Codec {
    ConstantCodec() {
        super("constant", Nature.VALUE);
    }

    /** Null for any other object. */
    static String nameOf(Object object) {
        if (object instanceof ByteOrder) return object.toString();
        if (!(object instanceof Comparator)) return null;
        if (object == Comparator.naturalOrder()) return "naturalOrder";
        if (object == Comparator.reverseOrder() || object == Collections.reverseOrder()) return "reverseOrder";
        return object == String.CASE_INSENSITIVE_ORDER ? "CASE_INSENSITIVE_ORDER" : null;
    }

    @Override
    void save(Object constant, Recorder out) {
        out.payload(nameOf(constant));
    }

    @Override
    Object make(Node node, Object old) {
        switch (node.payload(String.class)) {
            case "naturalOrder": return Comparator.naturalOrder();
            case "reverseOrder": return Comparator.reverseOrder();
            case "CASE_INSENSITIVE_ORDER": return String.CASE_INSENSITIVE_ORDER;
            case "BIG_ENDIAN": return ByteOrder.BIG_ENDIAN;
            case "LITTLE_ENDIAN": return ByteOrder.LITTLE_ENDIAN;
            default: throw Node.malformed();
        }
    }
}
