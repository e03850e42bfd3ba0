package org.serialthreads.state;

import java.util.Arrays;
import java.util.List;
import org.serialthreads.state.Value.Role;
import org.serialthreads.state.Value.Sort;

/** What a method whose code is not at hand does to arrays and collections. In doubt, it writes to them. */
final class LibraryCall {
    /** What these give may be another in each run. */
    private static final String[] OUTSIDE = {
        "java.lang.System.", "java.lang.Runtime.", "java.lang.Thread", "java.lang.Math.random",
        "java.lang.StrictMath.random", "java.lang.Integer.getInteger", "java.lang.Long.getLong",
        "java.lang.Boolean.getBoolean", "java.lang.Object.hashCode", "java.lang.reflect.", "java.io.File",
        "java.io.RandomAccessFile", "java.nio.file.", "java.net.", "java.security.", "java.time.", "java.awt.Toolkit",
        "java.util.Random.<init>()", "java.util.SplittableRandom.<init>()", "java.util.Date", "java.util.Calendar",
        "java.util.UUID", "java.util.Collections.shuffle(Ljava/util/List;)", "java.util.concurrent.ThreadLocalRandom",
        "java.util.prefs.", "javax.", "org.serialthreads."
    };
    /** Classes whose methods may change their receiver, and those that only read their arguments. */
    private static final String[] MUTABLE = {
        "java.util.", "java.lang.StringBu", "java.lang.Iterable", "java.lang.Appendable", "java.nio.", "java.io."
    };
    private static final String[] READERS = {
        "java.lang.String", "java.util.Objects", "java.util.Arrays", "java.io.PrintStream", "java.util.logging.",
        "java.util.zip.CRC32", "java.math.", "java.awt.image.IndexColorModel", "kotlin.jvm.internal.Intrinsics"
    };
    /** By their beginnings: methods that give their first argument or a view of it, and those that only read it. */
    private static final String[] VIEWS = {
        "requireNonNull", "unmodifiable", "synchronized", "asList", "iterator", "listIterator", "values", "keySet",
        "entrySet", "subList"
    };
    private static final String[] READS = {
        "get", "contains", "size", "isEmpty", "indexOf", "lastIndexOf", "hasNext", "forEach", "equals", "hashCode",
        "toString", "toArray", "clone", "length", "charAt", "peek", "first", "last", "floor", "ceiling", "copyOf"
    };
    private static final String[] FACTORIES = {"of", "entry", "singleton", "nCopies"};

    private LibraryCall() {}

    static boolean isOutside(Instruction call) {
        return !call.name.equals("arraycopy")
                && Kinds.startsWith(call.owner + "." + call.name + call.descriptor, OUTSIDE);
    }

    /** Gives its result. The receiver is among the arguments. */
    static Value run(Flow flow, MethodFlow method, Instruction call, Value[] arguments) {
        String owner = call.owner;
        Value result = method.made().of(arguments);
        boolean isKnown = Kinds.isLibrary(owner) || owner.startsWith("[") || Kinds.startsWith(owner, READERS);
        Value[] inputs = Arrays.copyOf(arguments, arguments.length + 1);
        if (!isKnown || isOutside(call)) inputs[arguments.length] = new Value(Sort.OUTSIDE, null, null);
        result.of(inputs[arguments.length]);
        if (!isKnown) {
            for (Value argument : arguments) method.escape(argument);
            return result;
        }
        if (arguments.length > 0) useArguments(flow, method, arguments, inputs, result);
        // The library has filled what it has made.
        if (result.linked(Role.SOURCE).isEmpty()) method.write(Sort.COPY, result);
        return result;
    }

    /** Whether it has run the lambda that it gets when it returns, or when its stream ends. */
    static boolean runsLambda(Instruction call) {
        return call.isCall() && call.opcode != Instruction.LAMBDA && Kinds.isLibrary(call.owner)
                && (call.name.startsWith("forEach") || call.name.endsWith("etAll") || isOfStream(call));
    }

    private static boolean isOfStream(Instruction call) {
        return call.owner.startsWith("java.util.stream.") || call.name.equals("stream");
    }

    private static void useArguments(Flow flow, MethodFlow method, Value[] arguments, Value[] inputs, Value result) {
        Instruction call = result.at;
        String owner = call.owner, name = call.name;
        Value first = arguments[0];
        boolean isUtility = owner.startsWith("java.util.") && call.opcode == Instruction.CALL_STATIC;
        boolean isMutable = call.opcode == Instruction.CALL && Kinds.startsWith(owner, MUTABLE);
        boolean takesLambda = call.descriptor.contains("Ljava/util/function/");
        if (takesLambda && runsLambda(call)) runLambda(flow, method, arguments, result);
        if (name.endsWith("OrDefault") || name.endsWith("Else")) result.from(arguments[arguments.length - 1]);
        if (name.equals("arraycopy")) {
            method.write(Sort.COPY, arguments[2], method.elementOf(first)).of(inputs);
        } else if ((isUtility || isMutable) && Kinds.startsWith(name, VIEWS)) {
            result.from(first);
        } else if (isUtility && Kinds.startsWith(name, FACTORIES)) {
            method.write(Sort.COPY, result, arguments);
            if (call.descriptor.startsWith("([")) method.write(Sort.COPY, result, method.elementOf(first));
        } else if (name.equals("clone") || name.startsWith("copyOf") || name.equals("toArray") || isOfStream(call)) {
            method.write(Sort.COPY, result, method.elementOf(first));
            if (call.descriptor.startsWith("([") && name.equals("toArray")) method.escape(arguments[1]);
        } else if (isMutable || isUtility && changesFirstArgument(owner, name)) {
            useContainer(method, call, arguments, inputs, result);
        } else if (!Kinds.startsWith(owner, READERS)) {
            passArrays(method, call, arguments);
        }
    }

    private static boolean changesFirstArgument(String owner, String name) {
        return owner.equals("java.util.Collections") || owner.equals("java.util.Arrays")
                && (name.equals("fill") || name.equals("sort") || name.equals("setAll") || name.startsWith("parallel"));
    }

    private static void useContainer(
            MethodFlow method, Instruction call, Value[] arguments, Value[] inputs, Value result) {
        Value container = arguments[0];
        String name = call.name;
        boolean isIterator = call.owner.endsWith("Iterator");
        if (Descriptors.result(call.descriptor).length() > 1) result.from(method.elementOf(container));
        // An entry and a builder stand for what they are from.
        if (isIterator || name.endsWith("Entry") || Descriptors.result(call.descriptor).startsWith("Ljava/nio/")
                || name.equals("append") || name.equals("array")) {
            result.from(container);
        }
        if (!Kinds.startsWith(call.owner, READERS)) passArrays(method, call, arguments);
        boolean onlyReads = Kinds.startsWith(name, READS) && !name.startsWith("getAnd")
                && !call.owner.startsWith("java.nio.") || isIterator && name.equals("next");
        if (onlyReads) return;
        Sort sort = name.equals("fill") ? Sort.FILL : name.equals("<init>") ? Sort.COPY : Sort.STORE;
        if (name.equals("<init>") && !call.descriptor.startsWith("(L")) sort = Sort.FILL;
        Value write = method.write(sort, container, Arrays.copyOfRange(arguments, 1, arguments.length)).of(inputs);
        for (int i = 1; i < arguments.length && (name.equals("<init>") || name.endsWith("All")); i++) {
            write.of(method.write(sort, container, method.elementOf(arguments[i])));
        }
    }

    private static void passArrays(MethodFlow method, Instruction call, Value[] arguments) {
        List<String> types = Descriptors.parameters(call.descriptor);
        boolean keepsObjects = call.owner.startsWith("java.util.function.")
                || !Kinds.startsWith(call.owner, MUTABLE) && !call.name.equals("equals");
        for (int i = 0; i < types.size() && !call.name.equals("write"); i++) {
            boolean isContainer = types.get(i).startsWith("[") || types.get(i).startsWith("Ljava/nio/")
                    || call.name.equals("drainTo");
            boolean isKept = keepsObjects && types.get(i).equals("Ljava/lang/Object;");
            if (isContainer || isKept) method.escape(arguments[arguments.length - types.size() + i]);
        }
    }

    /** The last argument gets the elements, and what it gives goes into the result or the array. */
    private static void runLambda(Flow flow, MethodFlow method, Value[] arguments, Value result) {
        Value lambda = arguments[arguments.length - 1], element = method.elementOf(arguments[0]);
        Value filled = result.at.name.endsWith("etAll") ? arguments[0] : result;
        if (!flow.runAtOnce.contains(lambda) || !flow.hasCodeFor(lambda.at.key())) {
            method.escape(element);
            return;
        }
        Object key = lambda.at.key();
        int count = Descriptors.parameters(lambda.at.descriptor).size();
        for (int i = method.captures.get(lambda.at).length; i <= count; i++) {
            if (filled == result) flow.parameter(key, i).from(element);
        }
        method.write(Sort.COPY, filled, flow.result(key));
    }
}
