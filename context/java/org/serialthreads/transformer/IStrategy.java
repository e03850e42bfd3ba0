package org.serialthreads.transformer;

/** A way of rewriting classes. {@link Strategies} has them all. */
public interface IStrategy {
    /**
     * Names the strategy.
     *
     * @return the name that {@code tickweave rewrite --strategy} takes
     */
    String name();
}
