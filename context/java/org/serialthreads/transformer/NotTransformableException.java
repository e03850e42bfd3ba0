package org.serialthreads.transformer;

/** A class could not be rewritten at load time. The message is the rewriter's diagnostic. */
public class NotTransformableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /**
     * Makes the exception.
     *
     * @param message what went wrong, and the cure
     */
    public NotTransformableException(String message) {
        super(message);
    }

    /**
     * Makes the exception.
     *
     * @param message what went wrong, and the cure
     * @param cause the failure behind it
     */
    public NotTransformableException(String message, Throwable cause) {
        super(message, cause);
    }
}
