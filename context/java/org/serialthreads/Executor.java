package org.serialthreads;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a scheduler. In it, {@code runnable.run()} runs that runnable up to its next yield, and throws
 * {@link org.serialthreads.context.ThreadFinishedException} when it ends.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Executor {}
