package org.serialthreads.state;

/**
 * Stands for the static fields of a class that has not been initialised. A capture cannot do that, if it has further
 * effects, and a restore cannot undo it.
 */
final class UninitialisedCodec extends Codec {
    UninitialisedCodec() {
        super("uninitialised", Nature.CONSTANT);
    }

    @Override
    void save(Object type, Recorder out) {
        // This makes a recapture give way to a capture.
        if (!Internals.isUninitialised((Class<?>) type)) throw new Unsaveable("it has been initialised meanwhile");
    }

    @Override
    void check(Node node, Object type) {
        if (Internals.isUninitialised((Class<?>) type)) return;
        throw new IllegalStateException("the machine changes its static fields, but it had not been initialised when"
                + " the state was captured. Give its Class as a root");
    }
}
