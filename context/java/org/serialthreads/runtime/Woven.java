package org.serialthreads.runtime;

import org.serialthreads.context.ITransformedRunnable;
import org.serialthreads.context.SerialThread;

/**
 * A rewritten runnable. It overrides the forms of run() that its convention has.
 *
 * <p>Every method has a body because javac does not see synthetic ones, and would find subclasses abstract.
 */
public interface Woven extends ITransformedRunnable {
    /** The runnable's thread. This name and {@link Strand#check} stay the same in every runtime version. */
    default Strand tickweave$strand() {
        throw Faults.notRewritten(getClass());
    }

    @Override
    default SerialThread getThread() {
        return tickweave$strand();
    }

    /** Starts run() in the fused convention. */
    default boolean run(Frame frame) {
        throw Faults.otherConvention(getClass());
    }

    /** Resumes run() in the fused convention. */
    default boolean run$resume(Frame frame) {
        throw Faults.otherConvention(getClass());
    }

    /** Starts run() in the frequent3 and hybrid conventions. */
    default boolean run(Carrier thread, CarriedFrame frame) {
        throw Faults.otherConvention(getClass());
    }

    /** Resumes run() in the frequent3 and hybrid conventions. */
    default boolean run$resume(Carrier thread, CarriedFrame frame) {
        throw Faults.otherConvention(getClass());
    }

    /** Starts run() in the frequent4 convention. */
    default boolean run(CarriedFrame frame) {
        throw Faults.otherConvention(getClass());
    }

    /** Resumes run() in the frequent4 convention. */
    default boolean run$resume(CarriedFrame frame) {
        throw Faults.otherConvention(getClass());
    }

    /** Tells where run() is suspended in the fused convention. */
    default void run$trace(Trace trace, Frame frame) {
        throw Faults.otherConvention(getClass());
    }

    /** Tells where run() is suspended in the other conventions. */
    default void run$trace(Trace trace, CarriedFrame frame) {
        throw Faults.otherConvention(getClass());
    }
}
