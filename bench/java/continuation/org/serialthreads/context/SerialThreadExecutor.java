package org.serialthreads.context;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Runs each thread in the JDK's internal Continuation. Constant method handles let this compile on JDK 17 at no cost. */
public final class SerialThreadExecutor {
    private static final MethodHandle CREATE;
    private static final MethodHandle RUN;
    private static final MethodHandle YIELD;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            Class<?> continuation = Class.forName("jdk.internal.vm.Continuation");
            Class<?> scopes = Class.forName("jdk.internal.vm.ContinuationScope");
            Object scope = scopes.getConstructor(String.class).newInstance("bench");
            CREATE = lookup.findConstructor(continuation, methodType(void.class, scopes, Runnable.class)).bindTo(scope);
            RUN = lookup.findVirtual(continuation, "run", methodType(void.class)).asType(methodType(void.class, Object.class));
            YIELD = lookup.findStatic(continuation, "yield", methodType(boolean.class, scopes)).bindTo(scope).asType(methodType(void.class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private final Object[] continuations;

    public SerialThreadExecutor(IRunnable... threads) throws Throwable {
        continuations = new Object[threads.length];
        for (int i = 0; i < threads.length; i++) continuations[i] = CREATE.invoke((Runnable) threads[i]::run);
    }

    public void execute(int rounds) throws Throwable {
        for (int round = 0; round < rounds; round++) {
            for (Object continuation : continuations) RUN.invokeExact(continuation);
        }
    }

    public static void pause() {
        try {
            YIELD.invokeExact();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
