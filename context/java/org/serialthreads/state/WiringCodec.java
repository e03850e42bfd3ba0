package org.serialthreads.state;

import java.io.Closeable;

/** What connects a machine to its surroundings. Nothing of it is saved, but a standard stream has its name. */
final class WiringCodec extends Codec {
    WiringCodec() {
        super("wiring", Nature.WIRING);
    }

    static IllegalStateException noMatch(Node node) {
        if (node.shape().name.equals(Layout.LIBRARY_LAMBDA)) {
            return new IllegalStateException("the JDK has made this lambda, so it must be in a field that only a"
                    + " constructor assigns, of an object that the target has too. Move it there, or write it as a"
                    + " class of your own");
        }
        return new IllegalStateException("the " + node.shape() + " is wiring, and the target has none in its place."
                + " Connect one first, or make the field transient");
    }

    @Override
    Codec forObject(Object object) throws IllegalAccessException {
        if (object instanceof Closeable) return StreamCodec.around(object);
        return ConstantCodec.nameOf(object) == null ? this : Codecs.CONSTANT;
    }

    @Override
    void save(Object object, Recorder out) {
        if (object == System.in) out.payload("in");
        else if (object == System.out) out.payload("out");
        else if (object == System.err) out.payload("err");
    }

    @Override
    Object make(Node node, Object old) {
        if (!node.hasPayload()) throw noMatch(node);
        switch (node.payload(String.class)) {
            case "in": return System.in;
            case "out": return System.out;
            case "err": return System.err;
            default: throw Node.malformed();
        }
    }
}
