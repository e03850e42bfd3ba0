package org.serialthreads.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.serialthreads.state.Value.Role;
import org.serialthreads.state.Value.Sort;

/**
 * What a method whose code is not at hand does to its arguments. Unless {@link LibraryMethods} knows better, it writes
 * to its receiver, and the others escape.
 */
final class LibraryCall {
    private static final String OBJECT = "Ljava/lang/Object;", ENTRY = "Ljava/util/Map$Entry;";
    /** The methods by which the library gets an object from a function. */
    static final List<String> CALLBACKS = Arrays.asList("get()" + OBJECT, "call()" + OBJECT, "apply(I)" + OBJECT,
            "apply(J)" + OBJECT, "apply(D)" + OBJECT, "apply(" + OBJECT + ")" + OBJECT,
            "apply(" + OBJECT + OBJECT + ")" + OBJECT);
    private static final List<String> OF_ANY_OBJECT = Arrays.asList(
            "<init>", "getClass", "equals", "hashCode", "toString", "clone", "ordinal", "name", "compareTo");
    private static final String[] GATHERERS = {"toList", "toSet", "toUnmodifiableList", "toUnmodifiableSet", "joining"};

    private final Flow flow;
    private final MethodFlow method;
    private final Instruction call;
    private final String owner, name;
    /** The receiver is among them. */
    private final Value[] arguments;
    private final List<String> types;
    private final Value result;
    private Value outside;

    private LibraryCall(Flow flow, MethodFlow method, Instruction call, Value[] arguments) {
        this.flow = flow;
        this.method = method;
        this.call = call;
        this.arguments = arguments;
        result = method.made().of(arguments);
        owner = ownerOf(call, result.method.owner.files);
        name = call.name;
        types = Descriptors.parameters(call.descriptor);
        if (call.opcode == Instruction.CALL) types.add(0, OBJECT);
    }

    /** Gives its result. */
    static Value run(Flow flow, MethodFlow method, Instruction call, Value[] arguments) {
        return new LibraryCall(flow, method, call, arguments).run();
    }

    /** A call names the program's class for a method that this inherits. */
    private static String ownerOf(Instruction call, ClassFiles files) {
        if (call.method() != null) return call.owner;
        String base = call.owner;
        while (files.get(base) != null) base = files.get(base).superclass;
        boolean mayBeOfInterface = base.startsWith("java.lang.") && !OF_ANY_OBJECT.contains(call.name);
        return mayBeOfInterface ? call.owner : base;
    }

    /** Whether the library may run a function that it is given here. */
    static boolean takesFunction(Instruction call) {
        return call.method() == null && (call.descriptor.contains("Ljava/util/function/")
                || call.descriptor.contains("Ljava/util/concurrent/Callable;"));
    }

    /** Whether a reference to this method leaves all that it gets as it is, and gives none of that back. */
    static boolean isHarmless(Instruction reference) {
        String owner = reference.owner;
        if (!LibraryMethods.cover(owner)) return false;
        boolean readsAll = LibraryMethods.readsArguments(owner, reference);
        for (String type : Descriptors.parameters(reference.descriptor)) {
            if (!readsAll && !LibraryMethods.isValue(type)) return false;
        }
        return reference.name.equals("<init>") || LibraryMethods.readsReceiver(owner, reference)
                && LibraryMethods.isValue(Descriptors.result(reference.descriptor));
    }

    private Value run() {
        boolean isKnown = LibraryMethods.cover(owner);
        // Files have hashes of a result's inputs, by way of Captures.
        if (!LibraryMethods.cover(call.owner) || LibraryMethods.isOutside(call)) outside = new Value(Sort.OUTSIDE, null, null);
        result.of(outside);
        method.libraryCalls.add(result);
        if (!isKnown) {
            for (Value argument : arguments) method.escape(argument);
            if (takesFunction(call)) escapeCallbacks();
            return result;
        }
        if (arguments.length > 0) useArguments();
        // The library has filled what it has made.
        if (result.linked(Role.SOURCE).isEmpty()) method.write(Sort.COPY, result);
        return result;
    }

    private void useArguments() {
        Value first = arguments[0];
        boolean isStatic = call.opcode == Instruction.CALL_STATIC;
        if (name.endsWith("OrDefault") || name.endsWith("Else")) result.from(arguments[arguments.length - 1]);
        if (name.equals("arraycopy")) {
            method.write(Sort.COPY, arguments[2], method.elementOf(first)).of(arguments);
        } else if (LibraryMethods.givesView(owner, call)) {
            result.from(first);
        } else if (LibraryMethods.isFactory(owner, call)) {
            method.write(Sort.COPY, result, arguments);
            if (call.descriptor.startsWith("([")) copyElements(first);
        } else if (name.equals("clone") || name.startsWith("copyOf") || name.equals("toArray")) {
            copyElements(first);
            if (call.descriptor.startsWith("([") && name.equals("toArray")) {
                method.escape(arguments[1]);
                method.write(Sort.COPY, arguments[1], method.elementOf(first));
            }
            // Its function only makes the array.
            return;
        } else if (LibraryMethods.isPipeline(owner) && !isStatic) {
            usePipeline(first);
        } else if (!isStatic || changesFirstArgument()) {
            useReceiver(first);
        } else {
            if (givesObject() && LibraryMethods.isContainer(owner)) result.from(method.elementOf(first));
            passOn(0, false);
        }
        for (int i = 0; i < arguments.length; i++) {
            if (LibraryMethods.isFunction(Descriptors.className(types.get(i)))) runFunction(arguments[i]);
        }
    }

    private boolean givesObject() {
        return Descriptors.result(call.descriptor).equals(OBJECT);
    }

    private void copyElements(Value container) {
        method.write(Sort.COPY, result, method.elementOf(container));
    }

    private boolean changesFirstArgument() {
        return (owner.equals("java.util.Collections") || owner.equals("java.util.Arrays"))
                && !LibraryMethods.readsArguments(owner, call);
    }

    private void usePipeline(Value source) {
        if (name.equals("collect") || name.equals("toList")) {
            copyElements(source);
            Instruction collector = arguments[arguments.length - 1].at;
            boolean onlyGathers = name.equals("toList")
                    || collector != null && collector.isCall() && Kinds.startsWith(collector.name, GATHERERS);
            if (!onlyGathers) method.escape(method.elementOf(source));
            return;
        }
        if (givesObject()) result.from(method.elementOf(source));
        else if (!isMapping() && Descriptors.result(call.descriptor).length() > 1) result.from(source);
        if (!name.equals("orElse")) passOn(1, false);
    }

    private boolean isMapping() {
        return LibraryMethods.isPipeline(owner) && (name.startsWith("map") && !name.startsWith("mapMulti")
                || name.startsWith("flatMap"));
    }

    private void useReceiver(Value receiver) {
        String given = Descriptors.result(call.descriptor);
        boolean isContainer = LibraryMethods.isContainer(owner);
        if (!LibraryMethods.isValue(given) && !LibraryMethods.isReadOnly(owner) && !name.startsWith("to")) {
            result.from(method.elementOf(receiver));
            // An entry, a view and a builder stand for what they are from.
            if (!givesObject() || owner.endsWith("Iterator")) result.from(receiver);
        }
        passOn(1, isContainer);
        // With an order of access, reading it changes it.
        if (owner.equals("java.util.LinkedHashMap") && call.descriptor.equals("(IFZ)V")) method.lend(receiver);
        if (call.opcode == Instruction.CALL && LibraryMethods.readsReceiver(owner, call)) return;
        Sort sort = name.equals("fill") ? Sort.FILL : name.equals("<init>") ? Sort.COPY : Sort.STORE;
        if (name.equals("<init>") && !call.descriptor.startsWith("(L")) sort = Sort.FILL;
        Value write = method.write(sort, receiver).of(arguments).of(outside);
        for (int i = 1; i < arguments.length && isContainer; i++) {
            write.of(method.write(sort, receiver, arguments[i]));
            if (copiesArguments()) write.of(method.write(sort, receiver, method.elementOf(arguments[i])));
        }
    }

    private boolean copiesArguments() {
        return name.equals("<init>") || name.endsWith("All");
    }

    /** Lets the arguments from this one on escape, but for those that are only read, or put into a container. */
    private void passOn(int start, boolean isToContainer) {
        if (LibraryMethods.readsArguments(owner, call)) return;
        for (int i = start; i < arguments.length; i++) {
            String type = types.get(i), className = Descriptors.className(type);
            if (type.length() == 1 || LibraryMethods.isReadOnly(className) || LibraryMethods.isFunction(className)) continue;
            if (isToContainer && (type.equals(OBJECT) || copiesArguments())) continue;
            if (type.startsWith("[") || type.startsWith("Ljava/nio/")) method.lend(arguments[i]);
            else method.escape(arguments[i]);
        }
    }

    /** A function gets the elements and the other arguments. Only a lambda that is written in place is followed. */
    private void runFunction(Value function) {
        List<Value> given = new ArrayList<>();
        boolean fills = name.endsWith("etAll");
        if (!fills) given.add(method.elementOf(arguments[0]));
        for (int i = 1; i < arguments.length; i++) {
            if (types.get(i).equals(OBJECT)) given.add(arguments[i]);
        }
        Instruction lambda = function.sort == Sort.OBJECT && function.at.opcode == Instruction.LAMBDA ? function.at : null;
        if (lambda != null && lambda.method() == null && isHarmless(lambda) && !flow.hasCodeFor(lambda.key())) return;
        if (lambda == null || lambda.method() == null || !flow.hasCodeFor(lambda.key())) {
            for (Value each : given) method.escape(each);
            // It may be an entry.
            if (lambda != null && lambda.owner.endsWith("Entry") && !LibraryMethods.readsReceiver(lambda.owner, lambda)) {
                method.escape(arguments[0]);
            }
            if (lambda == null || lambda.method() != null) escapeCallbacks();
            if (lambda == null) return;
        }
        if (flow.hasCodeFor(lambda.key())) runLambda(lambda, given, fills);
    }

    private void runLambda(Instruction lambda, List<Value> given, boolean fills) {
        int first = method.captures.get(lambda).length + (lambda.name.equals("<init>") ? 1 : 0);
        for (int i = first; i <= Descriptors.parameters(lambda.descriptor).size(); i++) {
            for (Value each : given) method.pass(lambda, i, each);
            if (lambda.descriptor.contains(ENTRY)) method.pass(lambda, i, arguments[0]);
        }
        Value returned = flow.result(lambda.key());
        if (fills || isMapping()) {
            if (name.startsWith("flatMap")) returned = method.elementOf(returned);
            method.write(Sort.COPY, fills ? arguments[0] : result, returned);
        } else if (LibraryMethods.isValue(Descriptors.result(lambda.descriptor))) {
            result.of(returned);
        } else {
            method.escape(returned);
            result.of(returned);
        }
    }

    private void escapeCallbacks() {
        for (String callback : CALLBACKS) method.escape(flow.result(callback));
    }
}
