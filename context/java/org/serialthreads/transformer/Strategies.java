package org.serialthreads.transformer;

/** The strategies for rewriting at load time. */
public final class Strategies {
    /** Methods return a flag, and take the thread and the frame. */
    public static final IStrategy FREQUENT3 = () -> "frequent3";
    /** Methods return a flag, and take only the frame. */
    public static final IStrategy FREQUENT4 = () -> "frequent4";
    /** Methods with a result return it, and their callers test a flag on the thread. */
    public static final IStrategy HYBRID = () -> "hybrid";
    /** The innermost method is resumed directly. */
    public static final IStrategy TRAMPOLINE = () -> "trampoline";
    /** Call chains are flattened into state machines. */
    public static final IStrategy FUSED = () -> "fused";
    /** Each serial thread is a Java thread. It is far slower than the others, and for tests and debuggers. */
    public static final IStrategy THREADS = () -> "threads";

    /** The same as {@link #FUSED}. */
    public static final IStrategy DEFAULT = FUSED;
    /** The same as {@link #FREQUENT3}. */
    public static final IStrategy FREQUENT = FREQUENT3;
    /** The same as {@link #FREQUENT3}. */
    public static final IStrategy FREQUENT2 = FREQUENT3;

    private Strategies() {}
}
