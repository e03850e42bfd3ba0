package org.serialthreads.state;

/** A constant of an enum. Its payload is its name. */
final class EnumCodec extends Codec {
    EnumCodec() {
        super("enum", Nature.CONSTANT);
    }

    /** The constant of this name, or null. */
    static Object constant(Class<?> type, Object name) {
        if (type == null || !type.isEnum()) return null;
        for (Object constant : type.getEnumConstants()) {
            if (((Enum<?>) constant).name().equals(name)) return constant;
        }
        return null;
    }

    @Override
    void save(Object constant, Recorder out) {
        out.payload(((Enum<?>) constant).name());
    }
}
