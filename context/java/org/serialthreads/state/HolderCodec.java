package org.serialthreads.state;

import java.lang.reflect.Field;
import java.util.BitSet;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;

/** The library's mutable classes that are not collections. */
@SuppressWarnings("unchecked")
final class HolderCodec extends Codec {
    private static final String ATOMIC = "java.util.concurrent.atomic.";
    static final String[] CLASSES = {ATOMIC + "AtomicBoolean", ATOMIC + "AtomicInteger", ATOMIC + "AtomicLong",
            ATOMIC + "AtomicReference", ATOMIC + "AtomicIntegerArray", ATOMIC + "AtomicLongArray",
            ATOMIC + "AtomicReferenceArray", ATOMIC + "LongAdder", ATOMIC + "DoubleAdder", "java.lang.StringBuilder",
            "java.lang.StringBuffer", "java.util.BitSet", "java.util.Random", "java.util.SplittableRandom"};
    /** What {@code Random}'s specification has a seed scrambled with. */
    private static final long MULTIPLIER = 0x5DEECE66DL;

    HolderCodec(String kind) {
        super(kind, Nature.MUTABLE);
    }

    @Override
    void save(Object holder, Recorder out) throws IllegalAccessException {
        switch (kind) {
            case "AtomicBoolean": out.number(((AtomicBoolean) holder).get() ? 1 : 0); break;
            case "AtomicReference": out.reference(((AtomicReference<?>) holder).get()); break;
            case "AtomicIntegerArray":
                for (int i = 0; i < length(holder); i++) out.number(((AtomicIntegerArray) holder).get(i));
                break;
            case "AtomicLongArray":
                for (int i = 0; i < length(holder); i++) out.number(((AtomicLongArray) holder).get(i));
                break;
            case "AtomicReferenceArray":
                for (int i = 0; i < length(holder); i++) out.reference(((AtomicReferenceArray<?>) holder).get(i));
                break;
            case "DoubleAdder": out.number(Double.doubleToRawLongBits(((DoubleAdder) holder).sum())); break;
            case "StringBuilder":
            case "StringBuffer": out.payload(holder.toString()); break;
            case "BitSet": out.payload(((BitSet) holder).toLongArray()); break;
            case "Random": saveRandom(holder, out); break;
            case "SplittableRandom":
                out.numbers(
                        (Long) Internals.get(holder, "seed", "state"), (Long) Internals.get(holder, "gamma", "step"));
                break;
            default: out.number(((Number) holder).longValue());
        }
    }

    /** Its seed, and the second of a pair of Gaussians if that has not been drawn yet. */
    private static void saveRandom(Object random, Recorder out) throws IllegalAccessException {
        out.number(((Number) Internals.get(random, "seed", "state")).longValue());
        double spare = (Double) Internals.get(random, "nextNextGaussian", "spareGaussian");
        Field flag = Internals.field(random, "haveNextNextGaussian");
        boolean hasSpare = flag == null ? !Double.isNaN(spare) : flag.getBoolean(random);
        if (hasSpare) out.number(Double.doubleToRawLongBits(spare));
    }

    /** Zero for what is not an array. */
    private static int length(Object holder) {
        if (holder instanceof AtomicIntegerArray) return ((AtomicIntegerArray) holder).length();
        if (holder instanceof AtomicLongArray) return ((AtomicLongArray) holder).length();
        return holder instanceof AtomicReferenceArray ? ((AtomicReferenceArray<?>) holder).length() : 0;
    }

    @Override
    void pair(int node, int place, Matching matching) {
        matching.pairItems(node, place, 0, kind.endsWith("Array") ? Matching.ELEMENT : Matching.MUTABLE);
    }

    @Override
    Object make(Node node, Object old) throws ReflectiveOperationException {
        int length = kind.endsWith("Array") ? node.numberCount() + node.referenceCount() : 0;
        return old != null && length(old) == length ? old : asType(node, create(length));
    }

    private Object create(int length) {
        switch (kind) {
            case "AtomicBoolean": return new AtomicBoolean();
            case "AtomicInteger": return new AtomicInteger();
            case "AtomicLong": return new AtomicLong();
            case "AtomicReference": return new AtomicReference<>();
            case "AtomicIntegerArray": return new AtomicIntegerArray(length);
            case "AtomicLongArray": return new AtomicLongArray(length);
            case "AtomicReferenceArray": return new AtomicReferenceArray<>(length);
            case "LongAdder": return new LongAdder();
            case "DoubleAdder": return new DoubleAdder();
            case "StringBuilder": return new StringBuilder();
            case "StringBuffer": return new StringBuffer();
            case "BitSet": return new BitSet();
            case "Random": return new Random(0);
            default: return new SplittableRandom(0);
        }
    }

    @Override
    void fill(Node node, Object holder) throws IllegalAccessException {
        switch (kind) {
            case "AtomicBoolean": ((AtomicBoolean) holder).set(node.number(0) != 0); break;
            case "AtomicInteger": ((AtomicInteger) holder).set((int) node.number(0)); break;
            case "AtomicLong": ((AtomicLong) holder).set(node.number(0)); break;
            case "AtomicReference": ((AtomicReference<Object>) holder).set(node.reference(0)); break;
            case "AtomicIntegerArray":
                for (int i = 0; i < length(holder); i++) ((AtomicIntegerArray) holder).set(i, (int) node.number(i));
                break;
            case "AtomicLongArray":
                for (int i = 0; i < length(holder); i++) ((AtomicLongArray) holder).set(i, node.number(i));
                break;
            case "AtomicReferenceArray":
                for (int i = 0; i < length(holder); i++) {
                    ((AtomicReferenceArray<Object>) holder).set(i, node.reference(i));
                }
                break;
            case "LongAdder":
                ((LongAdder) holder).reset();
                ((LongAdder) holder).add(node.number(0));
                break;
            case "DoubleAdder":
                ((DoubleAdder) holder).reset();
                ((DoubleAdder) holder).add(Double.longBitsToDouble(node.number(0)));
                break;
            case "StringBuilder":
                ((StringBuilder) holder).replace(0, Integer.MAX_VALUE, node.payload(String.class));
                break;
            case "StringBuffer":
                ((StringBuffer) holder).replace(0, Integer.MAX_VALUE, node.payload(String.class));
                break;
            case "BitSet":
                ((BitSet) holder).clear();
                ((BitSet) holder).or(BitSet.valueOf(node.payload(long[].class)));
                break;
            case "Random": Internals.copy(random(node), holder); break;
            default:
                Internals.field(holder, "seed", "state").setLong(holder, node.number(0));
                Internals.field(holder, "gamma", "step").setLong(holder, node.number(1));
        }
    }

    private static Random random(Node node) throws IllegalAccessException {
        Random random = new Random(node.number(0) ^ MULTIPLIER);
        if (node.numberCount() == 1) return random;
        Internals.field(random, "nextNextGaussian", "spareGaussian")
                .setDouble(random, Double.longBitsToDouble(node.number(1)));
        Field hasSpare = Internals.field(random, "haveNextNextGaussian");
        if (hasSpare != null) hasSpare.setBoolean(random, true);
        return random;
    }
}
