package org.serialthreads.runtime;

import java.util.Arrays;

/**
 * What a suspended method has saved. A thread has one of these for each depth of calls, and reuses it.
 *
 * <p>A reference is stored only if it differs from the one there, because the collector's write barrier costs more
 * than the comparison.
 */
public abstract class Slots {
    /** Of numbers, and of references. */
    private static final int FIELDS = 4;

    /** Which of its yield points the method is at. */
    public short state;
    /** Saved numbers. A long or a double takes a pair. */
    public int int0, int1, int2, int3;
    /** Saved references. */
    public Object reference0, reference1, reference2, reference3;
    private Overflow overflow;

    /** Room for the few methods that need more. */
    private static final class Overflow {
        long[] numbers = {};
        Object[] references = {};
        Object[] handedBack = {};
    }

    Slots() {}

    abstract Slots following();

    abstract Slots makeFollowing();

    /** Forgets what it knows of the frames that follow, since those are about to change. */
    void forgetCallees() {}

    /** Lets go of what this frame and its callees' hold. Methods do that as they return, but not when they throw. */
    public abstract void discard();

    void clear() {
        reference0 = null;
        reference1 = null;
        reference2 = null;
        reference3 = null;
        if (overflow != null) Arrays.fill(overflow.references, null);
    }

    /** Sets {@link #reference0}. */
    public final void reference0(Object value) {
        if (reference0 != value) reference0 = value;
    }

    /** Sets {@link #reference1}. */
    public final void reference1(Object value) {
        if (reference1 != value) reference1 = value;
    }

    /** Sets {@link #reference2}. */
    public final void reference2(Object value) {
        if (reference2 != value) reference2 = value;
    }

    /** Sets {@link #reference3}. */
    public final void reference3(Object value) {
        if (reference3 != value) reference3 = value;
    }

    /** The long in {@link #int0} and {@link #int1}. */
    public final long long0() {
        return int0 & 0xFFFFFFFFL | (long) int1 << 32;
    }

    /** Sets {@link #int0} and {@link #int1}. */
    public final void long0(long value) {
        int0 = (int) value;
        int1 = (int) (value >> 32);
    }

    /** The long in {@link #int2} and {@link #int3}. */
    public final long long2() {
        return int2 & 0xFFFFFFFFL | (long) int3 << 32;
    }

    /** Sets {@link #int2} and {@link #int3}. */
    public final void long2(long value) {
        int2 = (int) value;
        int3 = (int) (value >> 32);
    }

    /** Makes room for this many numbers and references beyond the fields. */
    public final void reserve(int numbers, int references) {
        Overflow room = overflow;
        if (room == null || room.numbers.length < numbers || room.references.length < references) grow(numbers, references);
    }

    private void grow(int numbers, int references) {
        if (overflow == null) overflow = new Overflow();
        overflow.numbers = Arrays.copyOf(overflow.numbers, Math.max(numbers, overflow.numbers.length));
        overflow.references = Arrays.copyOf(overflow.references, Math.max(references, overflow.references.length));
    }

    /** A number beyond the fields. */
    public final long number(int index) {
        return overflow.numbers[index];
    }

    /** Sets a number beyond the fields. */
    public final void number(long value, int index) {
        overflow.numbers[index] = value;
    }

    /** A reference beyond the fields. */
    public final Object reference(int index) {
        return overflow.references[index];
    }

    /** Sets a reference beyond the fields. */
    public final void reference(Object value, int index) {
        Object[] references = overflow.references;
        if (references[index] != value) references[index] = value;
    }

    /** A number by its cell, counting the fields first. */
    final long cell(int index, boolean isWide) {
        if (index >= FIELDS) return isWide ? number(index - FIELDS) : (int) number(index - FIELDS);
        if (isWide) return index == 0 ? long0() : long2();
        return index == 0 ? int0 : index == 1 ? int1 : index == 2 ? int2 : int3;
    }

    final void setCell(int index, boolean isWide, long value) {
        if (index >= FIELDS) number(value, index - FIELDS);
        else if (isWide && index == 0) long0(value);
        else if (isWide) long2(value);
        else if (index == 0) int0 = (int) value;
        else if (index == 1) int1 = (int) value;
        else if (index == 2) int2 = (int) value;
        else int3 = (int) value;
    }

    final Object referenceCell(int index) {
        if (index >= FIELDS) return reference(index - FIELDS);
        return index == 0 ? reference0 : index == 1 ? reference1 : index == 2 ? reference2 : reference3;
    }

    final void setReferenceCell(int index, Object value) {
        if (index >= FIELDS) reference(value, index - FIELDS);
        else if (index == 0) reference0 = value;
        else if (index == 1) reference1 = value;
        else if (index == 2) reference2 = value;
        else reference3 = value;
    }

    /** Leaves an object for the caller of a part of a split method. A return clears the other references. */
    public final void handBack(Object value, int index) {
        reserve(0, 0);
        if (overflow.handedBack.length <= index) overflow.handedBack = Arrays.copyOf(overflow.handedBack, index + 1);
        overflow.handedBack[index] = value;
    }

    /** Gives an object that {@link #handBack} has left, and lets go of it. */
    public final Object takeBack(int index) {
        Object value = overflow.handedBack[index];
        overflow.handedBack[index] = null;
        return value;
    }
}
