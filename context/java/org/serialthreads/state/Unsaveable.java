package org.serialthreads.state;

/** Tells that an object holds data which a state cannot hold. */
final class Unsaveable extends IllegalStateException {
    private static final long serialVersionUID = 1;

    Unsaveable(String why) {
        super(why + ". Make the field transient, and save what you need of it with a StateHook");
    }

    Unsaveable(Class<?> type) {
        this("save states do not cover " + type.getName());
    }
}
