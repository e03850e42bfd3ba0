package org.serialthreads.state;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Hashtable;

/**
 * A {@code BufferedImage}. It refers to the array of its pixels, which a machine often writes to directly. It goes by
 * reflection, so that the runtime needs no desktop module.
 */
final class ImageCodec extends Codec {
    private static final String PACKAGE = "java.awt.image.";
    static final String CLASS = PACKAGE + "BufferedImage";
    private static final int WIDTH = 0, HEIGHT = 1, TYPE = 2;
    /** The types from this one on have a palette. */
    private static final int FIRST_INDEXED = 12;

    ImageCodec() {
        super("BufferedImage", Nature.MUTABLE);
    }

    @Override
    void save(Object image, Recorder out) throws ReflectiveOperationException {
        out.numbers(describe(image));
        out.reference(pixelsOf(image));
    }

    /** The type is 0 for an image that cannot be made from that alone. */
    private static long[] describe(Object image) throws ReflectiveOperationException {
        int type = (Integer) get(image, "getType");
        boolean isPlain = type < FIRST_INDEXED && get(get(image, "getRaster"), "getParent") == null;
        return new long[] {(Integer) get(image, "getWidth"), (Integer) get(image, "getHeight"), isPlain ? type : 0};
    }

    private static Object pixelsOf(Object image) throws ReflectiveOperationException {
        Object buffer = get(get(image, "getRaster"), "getDataBuffer");
        if (!buffer.getClass().getName().startsWith(PACKAGE) || (Integer) get(buffer, "getNumBanks") != 1) {
            throw new Unsaveable("the pixels of this image are not in one array");
        }
        return get(buffer, "getData");
    }

    /** The JDK's own subclasses are not accessible. */
    private static Object get(Object object, String getter) throws ReflectiveOperationException {
        Class<?> type = object.getClass();
        while (!type.getName().startsWith(PACKAGE)) type = type.getSuperclass();
        return type.getMethod(getter).invoke(object);
    }

    @Override
    int parts(Node node) {
        return 1;
    }

    @Override
    Object make(Node node, Object old) throws ReflectiveOperationException {
        boolean hasSamePixels = old != null && pixelsOf(old) == node.reference(0);
        if (hasSamePixels && Arrays.equals(describe(old), node.numbers())) return old;
        if (node.number(TYPE) != 0) return around(node.reference(0), node);
        throw new IllegalStateException("such an image cannot be made, and the target has none of its size in its"
                + " place. Give it one first, or make the field transient");
    }

    private static Object around(Object pixels, Node node) throws ReflectiveOperationException {
        Node.require(pixels instanceof int[] || pixels instanceof byte[] || pixels instanceof short[]);
        int size = Array.getLength(pixels);
        long width = node.number(WIDTH), height = node.number(HEIGHT), type = node.number(TYPE);
        Node.require(width > 0 && height > 0 && width <= size / height && type > 0 && type < FIRST_INDEXED);
        Object model = Class.forName(CLASS).getConstructor(int.class, int.class, int.class)
                .newInstance(1, 1, (int) type);
        Object buffer = get(get(model, "getRaster"), "getDataBuffer").getClass()
                .getConstructor(pixels.getClass(), int.class).newInstance(pixels, size);
        Object samples = named("SampleModel").getMethod("createCompatibleSampleModel", int.class, int.class)
                .invoke(get(model, "getSampleModel"), (int) width, (int) height);
        Method raster = named("Raster").getMethod(
                "createWritableRaster", named("SampleModel"), named("DataBuffer"), Class.forName("java.awt.Point"));
        Constructor<?> image = Class.forName(CLASS).getConstructor(
                named("ColorModel"), named("WritableRaster"), boolean.class, Hashtable.class);
        return image.newInstance(get(model, "getColorModel"), raster.invoke(null, samples, buffer, null),
                get(model, "isAlphaPremultiplied"), null);
    }

    private static Class<?> named(String name) throws ClassNotFoundException {
        return Class.forName(PACKAGE + name);
    }

    @Override
    String step(int item, Object payload) {
        return ".(its pixels)";
    }
}
