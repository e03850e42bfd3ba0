package org.serialthreads.state;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What an instruction gives or does, or all that a field, a parameter or a method's result ever is. */
final class Value {
    enum Sort {
        /** It is computed from its inputs, or is one of its sources. */
        PLAIN,
        /** It is read from a field, or a call gives it. */
        FETCHED,
        /** A new array, or anything that the library has made. */
        MADE,
        /** A new object of the program's, or a lambda. */
        OBJECT,
        /** It may be another in each run, as the time is. */
        OUTSIDE,
        FIELD, PARAMETER, RESULT,
        /** Writes to an array or a collection: of one element, of another's elements, and of one value to all. */
        STORE, COPY, FILL,
        /** It goes to code that is not known, which may write to it at any time. */
        ESCAPE
    }

    /** What another value is to this one. */
    enum Role {
        /** This may be the same object as that, and the other way round. */
        SOURCE, SINK,
        INPUT,
        /** This is an element of that, and the other way round. */
        CONTAINER, ELEMENT,
        /** That is read from a field of this. */
        MEMBER,
        /** That is assigned to a field of this, once this is made. */
        ASSIGNMENT,
        /** That is a call on this, which may get to an override. */
        DISPATCH,
        /** That writes to this, and the other way round. */
        WRITE, TARGET,
        /** This write stores that. */
        STORED,
        /** This is stored into that. */
        HOLDER
    }

    final Sort sort;
    /** Null for a field, a parameter or a result. */
    final Routine method;
    final Instruction at;
    /** The field, or the {@link Routine#key} of the parameter's or the result's method. */
    Object key;
    /** Which parameter it is. A receiver is the first. */
    int index;
    /** Whether it is {@code this}, or else has been read from a field of another object of the method's class. */
    boolean isThis, isForeign;
    /** Whether it is what a local variable is set to. */
    boolean isLocal;
    /** Of an escape: whether the library is likely to write long after the call, as to the array of a buffer. */
    boolean isLasting;
    private Link links;

    private static final class Link {
        final Role role;
        final Value other;
        final Link next;

        Link(Role role, Value other, Link next) {
            this.role = role;
            this.other = other;
            this.next = next;
        }
    }

    Value(Sort sort, Routine method, Instruction at) {
        this.sort = sort;
        this.method = method;
        this.at = at;
    }

    /** Ignores null, which stands for a local or an operand that nothing is known of. */
    Value link(Role role, Value other) {
        if (other != null) links = new Link(role, other, links);
        return this;
    }

    Value from(Value source) {
        if (source != null) source.link(Role.SINK, this);
        return link(Role.SOURCE, source);
    }

    Value of(Value... inputs) {
        for (Value input : inputs) link(Role.INPUT, input);
        return this;
    }

    /** Those that are known so far. {@link Flow#linked} gives all. */
    List<Value> linked(Role role) {
        List<Value> others = new ArrayList<>();
        for (Link link = links; link != null; link = link.next) {
            if (link.role == role) others.add(link.other);
        }
        return others;
    }

    /** What it may be within its method, behind all copies. */
    List<Value> localOrigins() {
        List<Value> origins = new ArrayList<>();
        for (Value value : localCopies()) {
            if (!value.isCopy()) origins.add(value);
        }
        return origins;
    }

    /** Itself and all on the way to its {@link #localOrigins}, the nearest first. */
    List<Value> localCopies() {
        List<Value> all = new ArrayList<>();
        Set<Value> seen = new HashSet<>();
        all.add(this);
        for (int i = 0; i < all.size(); i++) {
            if (!all.get(i).isCopy()) continue;
            for (Value source : all.get(i).linked(Role.SOURCE)) {
                if (source != this && seen.add(source)) all.add(source);
            }
        }
        return all;
    }

    private boolean isCopy() {
        return sort == Sort.PLAIN && !linked(Role.SOURCE).isEmpty();
    }
}
