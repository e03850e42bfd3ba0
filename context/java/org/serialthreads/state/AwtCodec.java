package org.serialthreads.state;

import java.lang.reflect.Field;

/** The simple data of {@code java.awt}. It goes by reflection, so that the runtime needs no desktop module. */
final class AwtCodec extends Codec {
    /** Each class, and its public fields. */
    static final String[][] CLASSES = {
        {"Color"}, {"Point", "x", "y"}, {"Dimension", "width", "height"}, {"Rectangle", "x", "y", "width", "height"},
        {"Insets", "top", "left", "bottom", "right"}
    };

    private final String[] names;

    AwtCodec(String[] names) {
        super(names[0], names.length == 1 ? Nature.VALUE : Nature.MUTABLE);
        this.names = names;
    }

    @Override
    void save(Object object, Recorder out) throws ReflectiveOperationException {
        if (nature == Nature.VALUE) out.number((Integer) object.getClass().getMethod("getRGB").invoke(object));
        for (int i = 1; i < names.length; i++) out.number(field(object, i).getInt(object));
    }

    @Override
    Object make(Node node, Object old) throws ReflectiveOperationException {
        Class<?> type = Class.forName("java.awt." + kind);
        if (nature == Nature.VALUE)
            return type.getConstructor(int.class, boolean.class).newInstance((int) node.number(0), true);
        if (old != null) return old;
        return kind.equals("Insets")
                ? type.getConstructor(int.class, int.class, int.class, int.class).newInstance(0, 0, 0, 0)
                : type.getConstructor().newInstance();
    }

    @Override
    void fill(Node node, Object object) throws ReflectiveOperationException {
        for (int i = 1; i < names.length; i++) field(object, i).setInt(object, (int) node.number(i - 1));
    }

    private Field field(Object object, int index) throws NoSuchFieldException {
        return object.getClass().getField(names[index]);
    }
}
