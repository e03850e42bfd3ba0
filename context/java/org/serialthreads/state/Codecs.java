package org.serialthreads.state;

import java.util.HashMap;
import java.util.Map;
import org.serialthreads.state.Codec.Nature;

/** Every codec. A file can name no other kind of object. */
final class Codecs {
    private static final Map<String, Codec> BY_KIND = new HashMap<>();
    /** Classes go by their names, since the embedded VM may lack some. */
    private static final Map<String, Codec> BY_CLASS = new HashMap<>();

    static final Codec ROOTS = add(new ArrayCodec("roots", Nature.VALUE));
    static final Codec STATICS = add(new Codec("statics", Nature.CONSTANT));
    static final Codec UNINITIALISED = add(new UninitialisedCodec());
    static final Codec OBJECT = add(new ObjectCodec());
    static final Codec ENUM = add(new EnumCodec());
    static final Codec RECORD = add(new Codec("record", Nature.IMMUTABLE));
    static final Codec LAMBDA = add(new Codec("lambda", Nature.IMMUTABLE));
    static final Codec ARRAY = add(new ArrayCodec("array", Nature.MUTABLE));
    static final Codec WIRING = add(new WiringCodec());
    static final Codec CONSTANT = add(new ConstantCodec());
    static final Codec THREAD = add(new ThreadCodec());
    static final Codec PORTABLE = add(new PortableCodec());
    static final Codec THROWABLE = add(new ThrowableCodec());
    static final Codec BUFFER = add(new BufferCodec());
    static final Codec ITERATOR = add(new IteratorCodec());
    static final Codec ENTRY = add(new EntryCodec());
    static final Codec FIXED_LIST = add(new FixedCodec("fixedList"));
    static final Codec FIXED_SET = add(new FixedCodec("fixedSet"));
    static final Codec FIXED_MAP = add(new FixedCodec("fixedMap"));
    /** What the target of a restore has, but no state could hold. */
    static final Codec UNSAVED = new Codec("unsaved", Nature.VALUE);

    static {
        for (String name : ValueCodec.CLASSES) BY_CLASS.put(name, add(new ValueCodec(simple(name))));
        for (String name : HolderCodec.CLASSES) BY_CLASS.put(name, add(new HolderCodec(simple(name))));
        for (String name : CollectionCodec.CLASSES) BY_CLASS.put(name, add(new CollectionCodec(simple(name))));
        for (String[] names : AwtCodec.CLASSES) BY_CLASS.put("java.awt." + names[0], add(new AwtCodec(names)));
        BY_CLASS.put(ImageCodec.CLASS, add(new ImageCodec()));
        for (String kind : StreamCodec.KINDS) add(new StreamCodec(kind));
        for (String kind : ViewCodec.KINDS) add(new ViewCodec(kind));
    }

    private Codecs() {}

    /** The codec of this kind, or null. */
    static Codec named(String kind) {
        return BY_KIND.get(kind);
    }

    /** The codec for exactly this public class of the library, or null. */
    static Codec of(Class<?> type) {
        return BY_CLASS.get(type.getName());
    }

    private static Codec add(Codec codec) {
        BY_KIND.put(codec.kind, codec);
        return codec;
    }

    private static String simple(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }
}
