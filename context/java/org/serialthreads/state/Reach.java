package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.serialthreads.state.ClassFile.Variable;

/**
 * The code that a machine can run, and the static fields that this uses. Initialisers are no part of it. They are read
 * for the objects and lambdas that they make, which the machine's calls may get to.
 */
final class Reach {
    /** By a machine's first class, the latest ones. */
    private static final ClassValue<ArrayDeque<Reach>> KNOWN = new ClassValue<ArrayDeque<Reach>>() {
        @Override
        protected ArrayDeque<Reach> computeValue(Class<?> type) {
            return new ArrayDeque<>();
        }
    };
    private static final int MOST_KNOWN = 16;

    /** Those that the machine or an initialiser names. */
    final Set<Variable> statics = new LinkedHashSet<>();
    /** The machine's methods, and those that only set it up. */
    final Set<Routine> all = new LinkedHashSet<>();
    /** The fields that the machine assigns, and the static ones that a getter fills on its first call. */
    final Set<Variable> assigned = new HashSet<>(), lazy = new HashSet<>();
    /** The fields that the machine names, other than in such a getter. */
    final Set<Variable> named = new HashSet<>();
    /** The transient ones among those that may hold the program's objects. */
    final Set<Variable> transients = new LinkedHashSet<>();
    final StaticWrites writes = new StaticWrites(this);

    /** The classes of the machine and of its bystanders that have added to it, and those known to add nothing. */
    private final Set<Class<?>> seeds = new HashSet<>(), covered = new HashSet<>();
    private final Set<Class<?>> bystanderSeeds = new HashSet<>(), coveredBystanders = new HashSet<>();
    private final Set<ClassFile> own = new HashSet<>();
    private final Set<Routine> running = new HashSet<>();
    private final ArrayDeque<Routine> toRun = new ArrayDeque<>(), toRead = new ArrayDeque<>();
    private final Set<ClassFile> made = new LinkedHashSet<>(), whole = new HashSet<>();
    /** By signature, the types on which the machine calls it, and the classes and the initialisers' lambdas that have it. */
    private final Map<String, Set<String>> calls = new HashMap<>();
    private final Map<String, List<ClassFile>> implementers = new HashMap<>();
    private final Map<String, List<Instruction>> lambdas = new HashMap<>();
    /** The types of the functions that the machine gives to the library. */
    private final Set<String> functions = new HashSet<>();
    private ClassFiles files;

    private Reach(List<Class<?>> classes, Collection<Class<?>> bystanders) {
        for (Class<?> type : classes) {
            if (!isLambda(type)) own.add(ClassFiles.of(type));
        }
        for (Class<?> type : classes) {
            if (covers(type)) continue;
            seeds.add(type);
            for (Routine method : entriesOf(type)) run(method);
            for (Routine method : initialisersOf(type)) read(method);
            if (!isLambda(type)) make(ClassFiles.of(type));
            finish();
        }
        for (Class<?> type : bystanders) {
            if (coversBystander(type)) continue;
            bystanderSeeds.add(type);
            if (isLambda(type)) {
                for (Routine method : entriesOf(type)) run(method);
            } else {
                make(ClassFiles.of(type));
                for (Routine method : initialisersOf(type)) read(method);
            }
            finish();
        }
    }

    /** That of a machine's classes, in the order in which they were met. Its calls may also get to the bystanders. */
    static Reach of(List<Class<?>> classes, Set<Class<?>> bystanders) {
        if (classes.isEmpty()) return new Reach(classes, bystanders);
        ArrayDeque<Reach> known = KNOWN.get(classes.get(0));
        Set<Class<?>> wanted = new HashSet<>(classes);
        synchronized (known) {
            for (Reach reach : known) {
                if (reach.isThatOf(wanted, bystanders)) return reach;
            }
            if (known.size() == MOST_KNOWN) known.removeLast();
            known.addFirst(new Reach(classes, bystanders));
            return known.getFirst();
        }
    }

    static Reach of(List<Class<?>> classes) {
        return of(classes, Collections.emptySet());
    }

    /** Objects come and go, but mostly of classes that the machine's code makes anyway. */
    private boolean isThatOf(Set<Class<?>> classes, Set<Class<?>> bystanders) {
        if (!classes.containsAll(seeds) || !bystanders.containsAll(bystanderSeeds)) return false;
        for (Class<?> type : classes) {
            if (!covers(type)) return false;
        }
        for (Class<?> type : bystanders) {
            if (!coversBystander(type)) return false;
        }
        return true;
    }

    private boolean covers(Class<?> type) {
        if (seeds.contains(type) || covered.contains(type)) return true;
        boolean isMade = isLambda(type) || made.contains(ClassFiles.of(type));
        return isMade && running.containsAll(entriesOf(type)) && all.containsAll(initialisersOf(type)) && covered.add(type);
    }

    private boolean coversBystander(Class<?> type) {
        if (bystanderSeeds.contains(type) || coveredBystanders.contains(type)) return true;
        boolean isKnown = isLambda(type) ? running.containsAll(entriesOf(type)) : made.contains(ClassFiles.of(type));
        return isKnown && coveredBystanders.add(type);
    }

    /** Whether what a method does is the machine's doing. */
    boolean runs(Routine method) {
        return running.contains(method) && LazyGetter.fieldOf(method) == null;
    }

    static boolean isLambda(Class<?> type) {
        return Lambdas.isLambda(type) || Lambdas.isWoven(type);
    }

    private static List<Routine> entriesOf(Class<?> type) {
        return isLambda(type) ? Lambdas.targetsOf(type) : entriesOf(ClassFiles.of(type), true);
    }

    private static List<Routine> entriesOf(ClassFile type, boolean withStatic) {
        List<Routine> entries = new ArrayList<>();
        if (type == null) return entries;
        for (Routine method : type.methods.values()) {
            boolean isEntry = !method.is(Modifier.STATIC) || withStatic && !method.name.equals("main");
            if (isEntry && method.isWritten() && !method.isInitialiser() && !method.is(Modifier.PRIVATE)) entries.add(method);
        }
        for (String parent : type.supertypes) {
            if (Program.areKin(type.name, parent)) entries.addAll(entriesOf(type.files.get(parent), false));
        }
        return entries;
    }

    private static List<Routine> initialisersOf(Class<?> type) {
        List<Routine> initialisers = new ArrayList<>();
        ClassFile file = isLambda(type) ? null : ClassFiles.of(type);
        if (file == null) return initialisers;
        for (Routine method : file.methods.values()) {
            if (method.isInitialiser()) initialisers.add(method);
        }
        return initialisers;
    }

    private void run(Routine method) {
        if (method == null || isOfFrontEnd(method)) return;
        if (running.add(method)) toRun.add(method);
        read(method);
    }

    /** A method of another class that saves or restores is the front end's, even if the machine calls it back. */
    private boolean isOfFrontEnd(Routine method) {
        return !own.contains(method.owner) && method.callsSaveState();
    }

    private void read(Routine method) {
        if (method != null && !isOfFrontEnd(method) && all.add(method)) toRead.add(method);
    }

    private void finish() {
        while (!toRun.isEmpty() || !toRead.isEmpty()) {
            if (toRun.isEmpty()) scan(toRead.remove());
            else follow(toRun.remove());
        }
    }

    private static Routine calledBy(Routine caller, Instruction call) {
        Routine called = call.method();
        return called != null && Program.areKin(caller.owner.name, called.owner.name) ? called : null;
    }

    private static ClassFile madeBy(Routine caller, Instruction call) {
        boolean makes = "<init>".equals(call.name) && Program.areKin(caller.owner.name, call.owner);
        return makes ? caller.owner.files.get(call.owner) : null;
    }

    /** Notes what any method makes and names. */
    private void scan(Routine method) {
        files = method.owner.files;
        read(method.owner.methods.get("<clinit>()V"));
        for (Instruction each : method.references()) {
            read(calledBy(method, each));
            make(madeBy(method, each));
            if (each.opcode == Instruction.LAMBDA && !runs(method)) offer(each, method);
            Variable field = each.field();
            if (field != null && field.is(Modifier.STATIC) && Program.areKin(method.owner.name, field.owner.name)) use(field);
        }
    }

    private void use(Variable field) {
        read(field.owner.methods.get("<clinit>()V"));
        if (!field.is(Modifier.TRANSIENT | ClassFile.SYNTHETIC) && !Kinds.holdsOnlyWiring(field.descriptor)) statics.add(field);
    }

    /** Adds what a method of the machine's can run. */
    private void follow(Routine method) {
        files = method.owner.files;
        Variable filled = LazyGetter.fieldOf(method);
        if (filled != null) {
            lazy.add(filled);
            return;
        }
        for (Instruction each : method.references()) {
            Variable field = each.field();
            if (field != null && named.add(field) && field.is(Modifier.TRANSIENT)) {
                boolean isOfValues = LibraryMethods.isValue(field.descriptor.replace("[", ""));
                if (!isOfValues && !Kinds.holdsOnlyWiring(field.descriptor)) transients.add(field);
            }
            boolean assigns = each.opcode == Instruction.PUT_STATIC
                    || each.opcode == Instruction.PUT_FIELD && !method.isInitialiser();
            if (assigns && field != null) assigned.add(field);
            if (each.isCall()) followCall(each, method);
        }
    }

    private void followCall(Instruction call, Routine caller) {
        run(calledBy(caller, call));
        // An object that the machine makes may become one of its own, with all its methods.
        ClassFile type = madeBy(caller, call);
        if (type != null && whole.add(type)) {
            for (Routine method : entriesOf(type, false)) run(method);
        }
        if (call.opcode != Instruction.CALL_STATIC && call.key() instanceof String) addCall(call.owner, (String) call.key());
        if (call.method() != null) return;
        for (String parameter : Descriptors.parameters(call.descriptor)) {
            String name = Descriptors.className(parameter);
            if (LibraryMethods.isFunction(name) && functions.add(name)) addFunction(name);
        }
    }

    private void addCall(String owner, String signature) {
        if (!calls.containsKey(signature)) calls.put(signature, new HashSet<>());
        if (!calls.get(signature).add(owner)) return;
        for (ClassFile type : implementers.getOrDefault(signature, Collections.emptyList())) {
            if (type.mayBe(owner)) run(type.method(signature));
        }
        for (Instruction lambda : new ArrayList<>(lambdas.getOrDefault(signature, Collections.emptyList()))) dispatch(lambda);
    }

    private void addFunction(String name) {
        for (ClassFile type : made) {
            if (type.isSubtypeOf(name)) dispatch(type);
        }
        for (List<Instruction> alike : lambdas.values()) {
            for (Instruction lambda : alike) dispatch(lambda);
        }
    }

    private void make(ClassFile type) {
        if (type == null || !made.add(type)) return;
        for (Routine method : entriesOf(type, false)) add(implementers, method.signature, type);
        dispatch(type);
    }

    private static <T> void add(Map<String, List<T>> map, String signature, T value) {
        if (!map.containsKey(signature)) map.put(signature, new ArrayList<>());
        map.get(signature).add(value);
    }

    /** Adds the methods of a class that the calls so far can get to. */
    private void dispatch(ClassFile type) {
        boolean isFunction = false;
        for (String name : functions) isFunction |= type.isSubtypeOf(name);
        for (Routine method : entriesOf(type, false)) {
            boolean isCalled = isFunction && method.is(Modifier.PUBLIC);
            for (String owner : calls.getOrDefault(method.signature, Collections.emptySet())) isCalled |= type.mayBe(owner);
            if (isCalled) run(type.method(method.signature));
        }
    }

    private void offer(Instruction lambda, Routine maker) {
        if (lambda.method() != null && calledBy(maker, lambda) == null) return;
        add(lambdas, lambda.implemented, lambda);
        dispatch(lambda);
    }

    private void dispatch(Instruction lambda) {
        String name = Descriptors.className(Descriptors.result(lambda.factory));
        ClassFile type = files.get(name);
        boolean isCalled = lambda.implemented == null;
        for (String function : functions) isCalled |= type == null ? function.equals(name) : type.isSubtypeOf(function);
        for (String owner : calls.getOrDefault(lambda.implemented, Collections.emptySet())) {
            isCalled |= type == null ? files.get(owner) == null : type.mayBe(owner);
        }
        if (!isCalled) return;
        run(lambda.method());
        if (lambda.key() instanceof String) addCall(lambda.owner, (String) lambda.key());
    }
}
