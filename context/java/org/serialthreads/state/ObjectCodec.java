package org.serialthreads.state;

import org.serialthreads.runtime.Blanks;

/** An object of one of the program's classes. A new one is made without a constructor. */
final class ObjectCodec extends Codec {
    ObjectCodec() {
        super("object", Nature.MUTABLE);
    }

    @Override
    Object make(Node node, Object old) throws ReflectiveOperationException {
        Class<?> type = node.requireType();
        if (old != null) return old;
        if (!Kinds.isStateless(Kinds.base(type))) throw WiringCodec.noMatch(node);
        return Blanks.of(type);
    }
}
