package org.serialthreads.state;

/** The library's methods that are known to be harmless. Each list has the beginnings of names. */
final class LibraryMethods {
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
    /** Classes whose objects never change, and hold nothing that does. A dot ends a name. */
    private static final String[] VALUES = {
        "java.lang.String.", "java.lang.Boolean.", "java.lang.Byte.", "java.lang.Character.", "java.lang.Short.",
        "java.lang.Integer.", "java.lang.Long.", "java.lang.Float.", "java.lang.Double.", "java.lang.Class.",
        "java.math.", "java.time.", "java.util.UUID.", "java.util.Locale.", "java.util.HexFormat.", "java.util.Base64",
        "java.util.regex.Pattern.", "java.nio.ByteOrder.", "java.nio.charset.Charset.", "java.nio.file.Path.",
        "java.io.File.", "java.net.URI.", "java.net.URL.", "java.awt.Color."
    };
    /** Types through which nothing can be changed. */
    private static final String[] READ_ONLY = {
        "java.lang.CharSequence.", "java.lang.Number.", "java.lang.Enum.", "java.lang.Record.", "java.lang.Comparable.",
        "java.util.Comparator.", "java.util.ResourceBundle."
    };
    private static final String[] FUNCTIONS = {
        "java.util.function.", "java.lang.Runnable.", "java.util.concurrent.Callable."
    };
    /** These are the ends of names in {@code java.util}. */
    private static final String[] CONTAINERS = {
        "Collection", "Collections", "Arrays", "List", "Set", "Map", "Queue", "Deque", "Vector", "Stack", "Hashtable",
        "Properties", "Iterator", "Entry", "AtomicReference", "AtomicReferenceArray"
    };
    /** Methods that only read their receiver, with their descriptors. */
    private static final String[] READS = {
        "get", "contains", "size", "is", "has", "indexOf", "lastIndexOf", "forEach", "equals", "toString", "toArray",
        "toByteArray", "toLongArray", "clone", "length", "charAt", "substring", "peek", "element", "first", "last",
        "floor", "ceiling", "higher", "lower", "compareTo", "byteValue", "shortValue", "intValue", "longValue",
        "floatValue", "doubleValue", "sum()", "cardinality", "intersects", "nextSetBit", "nextClearBit",
        "previousSetBit", "previousClearBit", "capacity", "remaining", "position()", "limit()", "order()", "array",
        "stringPropertyNames", "distance", "wait", "notify"
    };
    /** Methods that give their first argument, or a view of it. */
    private static final String[] VIEWS = {
        "requireNonNull", "unmodifiable", "synchronized", "asList", "iterator", "listIterator", "values", "keySet",
        "entrySet", "subList", "subSet", "subMap", "headSet", "headMap", "tailSet", "tailMap", "descending", "reversed",
        "navigableKeySet", "stream", "parallelStream"
    };
    private static final String[] FACTORIES = {"of", "entry", "singleton", "nCopies"};
    /** Methods that neither change nor keep any of their arguments: with their classes, and of any class. */
    private static final String[] READERS = {
        "java.lang.String.<init>", "java.lang.String.valueOf", "java.lang.String.copyValueOf", "java.lang.String.format",
        "java.lang.String.join", "java.lang.StringBuilder.append", "java.lang.StringBuffer.append",
        "java.lang.System.identityHashCode", "java.util.Objects.hash", "java.util.Objects.isNull",
        "java.util.Objects.nonNull", "java.util.Arrays.mismatch", "java.util.Collections.frequency",
        "java.util.Collections.disjoint", "java.util.Collections.max", "java.util.Collections.min",
        "java.util.HexFormat.formatHex", "java.io.PrintStream.", "java.io.PrintWriter.", "java.util.logging.",
        "java.util.zip.CRC32.", "java.math.", "java.awt.image.IndexColorModel.<init>",
        "java.awt.image.BufferedImage.setRGB", "kotlin.jvm.internal.Intrinsics."
    };
    private static final String[] READING_NAMES = {
        "write(", "equals(", "deepEquals(", "hashCode(", "deepHashCode(", "toString(", "deepToString(", "compare(",
        "compareTo(", "binarySearch(", "contains", "indexOf(", "lastIndexOf(", "drawImage("
    };

    private LibraryMethods() {}

    /** Whether the lists tell of a class. */
    static boolean cover(String owner) {
        return Kinds.isLibrary(owner) || owner.startsWith("[") || Kinds.startsWith(owner + ".", READERS);
    }

    static boolean isOutside(Instruction call) {
        return !call.name.equals("arraycopy") && Kinds.startsWith(call.owner + "." + call.name + call.descriptor, OUTSIDE);
    }

    /** Whether it is the descriptor of a number, or of an object that never changes. */
    static boolean isValue(String type) {
        return type.length() == 1 || isAmong(Descriptors.className(type), VALUES);
    }

    static boolean isReadOnly(String className) {
        return isAmong(className, VALUES) || isAmong(className, READ_ONLY);
    }

    static boolean isFunction(String className) {
        return isAmong(className, FUNCTIONS);
    }

    private static boolean isAmong(String className, String[] list) {
        return className != null && Kinds.startsWith(className + ".", list);
    }

    /** Whether its methods make a result of the elements, and change nothing. */
    static boolean isPipeline(String owner) {
        return owner.startsWith("java.util.stream.") && owner.endsWith("Stream") || owner.startsWith("java.util.Optional");
    }

    /** Whether its objects do nothing with the {@code Object}s that they get but keep them and give them back. */
    static boolean isContainer(String owner) {
        if (!owner.startsWith("java.util.")) return owner.equals("java.lang.Iterable");
        for (String ending : CONTAINERS) {
            if (owner.endsWith(ending)) return true;
        }
        return false;
    }

    static boolean readsReceiver(String owner, Instruction call) {
        if (isReadOnly(owner) || isFunction(owner) || owner.equals("java.lang.Object")) return true;
        if (call.name.startsWith("getAnd")) return false;
        // Without an index, a buffer moves on.
        if (owner.startsWith("java.nio.") && call.name.startsWith("get")) return call.descriptor.startsWith("(I");
        return Kinds.startsWith(call.name + call.descriptor, READS) || owner.endsWith("Iterator") && call.name.equals("next");
    }

    static boolean readsArguments(String owner, Instruction call) {
        return Kinds.startsWith(owner + "." + call.name, READERS) || Kinds.startsWith(call.name + "(", READING_NAMES);
    }

    static boolean givesView(String owner, Instruction call) {
        return (isContainer(owner) || owner.equals("java.util.Objects"))
                && Kinds.startsWith(call.name, VIEWS);
    }

    static boolean isFactory(String owner, Instruction call) {
        return call.opcode == Instruction.CALL_STATIC && (isContainer(owner) || isPipeline(owner))
                && Kinds.startsWith(call.name, FACTORIES);
    }

    /** Whether it has run the lambda that it gets when it returns, or when its stream ends. */
    static boolean runsLambda(Instruction call) {
        return call.isCall() && call.opcode != Instruction.LAMBDA && Kinds.isLibrary(call.owner)
                && (call.name.startsWith("forEach") || call.name.endsWith("etAll") || isPipeline(call.owner));
    }
}
