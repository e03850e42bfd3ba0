package org.serialthreads.context;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.serialthreads.Interrupt;
import org.serialthreads.runtime.Ambient;
import org.serialthreads.runtime.JavaThread;
import org.serialthreads.runtime.Portable;
import org.serialthreads.runtime.Strand;

/**
 * A sequence whose {@code run()} computes the values, and hands each over with {@link #emit}.
 *
 * <p>Each iterator has a serial thread of its own, which starts at the top of {@code run()} and goes only as far as
 * the next value. An exception from {@code run()} comes out of the iterator, and ends it. Any other yield just goes on.
 * An iterator that is dropped halfway runs no {@code finally} block.
 *
 * @param <T> the type of the values
 */
public abstract class Generator<T> implements IRunnable, Iterable<T> {
    /** The last one that this generator has used. Java threads may race for it, and each checks what it finds. */
    private transient Ambient cached;

    /** Makes a generator. */
    protected Generator() {}

    /**
     * Hands a value to the iterator, and waits until that needs another.
     *
     * @param value the value, which may be null
     */
    @Interrupt
    public final void emit(T value) {
        JavaThread.checkCanPause("Generator.emit");
        tickweave$offer(value);
        JavaThread.pause("Generator.emit");
    }

    /**
     * What rewritten code calls before the yield of {@link #emit}. Not for other use.
     *
     * @param value the value
     */
    public final void tickweave$offer(T value) {
        Cursor<?> receiver = (Cursor<?>) ambient().iterator;
        if (receiver == null || receiver.generator != this || receiver.hasValue) {
            throw new IllegalStateException("emit() was called outside the thread of one of this generator's iterators");
        }
        receiver.value = value;
        receiver.hasValue = true;
    }

    private Ambient ambient() {
        Ambient ambient = cached;
        if (ambient == null || ambient.javaThread != Thread.currentThread()) cached = ambient = Ambient.get();
        return ambient;
    }

    @Override
    public final Iterator<T> iterator() {
        return new Cursor<>(this);
    }

    /** Save states have this class's name. */
    private static final class Cursor<T> implements Iterator<T>, Portable {
        Generator<?> generator;
        /** Null once it has ended. */
        private Strand thread;
        Object value;
        boolean hasValue;

        Cursor(Generator<T> generator) {
            this.generator = generator;
            thread = Strand.of(generator).another();
        }

        @Override
        public boolean hasNext() {
            while (!hasValue && thread != null) step();
            return hasValue;
        }

        private void step() {
            Ambient ambient = generator.ambient();
            Object outer = ambient.iterator;
            Strand stepped = thread;
            ambient.iterator = this;
            ambient.passing++;
            try {
                stepped.turn();
            } catch (ThreadFinishedException e) {
                stepped.acceptEnd(e);
            } finally {
                ambient.iterator = outer;
                ambient.endPassing();
                if (stepped.isAtStart()) thread = null;
            }
        }

        @Override
        @SuppressWarnings("unchecked")
        public T next() {
            if (!hasNext()) throw new NoSuchElementException();
            Object result = value;
            value = null;
            hasValue = false;
            return (T) result;
        }

        @Override
        public long[] tickweave$numbers() {
            return new long[] {hasValue ? 1 : 0};
        }

        @Override
        public Object[] tickweave$references() {
            return new Object[] {generator, thread, value};
        }

        @Override
        public void tickweave$check(long[] numbers, Object[] references) {
            boolean isValid = numbers.length == 1 && references.length == 3 && references[0] instanceof Generator
                    && (references[1] == null || Strand.belongsTo((Strand) references[1], (Generator<?>) references[0]));
            if (!isValid) throw new IllegalStateException("the iterator has no generator, or another's thread");
        }

        @Override
        public void tickweave$load(long[] numbers, Object[] references) {
            hasValue = numbers[0] != 0;
            generator = (Generator<?>) references[0];
            thread = (Strand) references[1];
            value = references[2];
        }
    }
}
