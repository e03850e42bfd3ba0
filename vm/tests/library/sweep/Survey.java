import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.invoke.MethodType;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;

/**
 * Runs on JDK 25. Prints where the library's declarations disagree with the JDK's, and writes programs that call every
 * method which both have. Arguments: the library's class folder, the folder for the programs, the exceptions file.
 */
public class Survey {
    static final Map<String, ClassModel> LIBRARY = new TreeMap<>();
    static final Set<String> SAMPLES = Stream.of(Samples.class.getDeclaredMethods()).map(Method::getName).collect(Collectors.toSet());
    static List<String> exceptions;

    public static void main(String[] arguments) throws Exception {
        try (Stream<Path> files = Files.walk(Path.of(arguments[0]))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                ClassModel model = ClassFile.of().parse(file);
                LIBRARY.put(model.thisClass().asInternalName().replace('/', '.'), model);
            }
        }
        exceptions = Files.readAllLines(Path.of(arguments[2]));
        for (String name : LIBRARY.keySet()) {
            if (!isPublic(name)) continue;
            Class<?> type = Class.forName(name);
            Map<String, Boolean> members = new HashMap<>();
            Set<String> supertypes = new HashSet<>();
            collect(name, members, supertypes);
            compareDeclarations(type, members, supertypes);
            List<Executable> calls = callable(type, members.keySet());
            calls.removeIf(call -> isExcepted("skip ", label(type, call)));
            String program = name.replace('.', '_').replace('$', '_');
            if (!calls.isEmpty()) Files.writeString(Path.of(arguments[1], program + ".java"), program(program, type, calls));
        }
    }

    static boolean isExcepted(String rule, String label) {
        return exceptions.stream().anyMatch(line -> line.startsWith(rule) && label.matches(line.substring(rule.length())));
    }

    /** Guests cannot name the classes of jdk.internal. */
    static boolean isPublic(String name) {
        boolean outerIsPublic = !name.contains("$") || isPublic(name.substring(0, name.lastIndexOf('$')));
        return outerIsPublic && LIBRARY.get(name).flags().has(AccessFlag.PUBLIC) && !name.startsWith("jdk.internal.");
    }

    /** Gathers the visible members, each with whether it is static. */
    static void collect(String name, Map<String, Boolean> members, Set<String> supertypes) {
        boolean inherited = !supertypes.isEmpty();
        supertypes.add(name);
        ClassModel model = LIBRARY.get(name);
        model.methods().stream()
                .filter(m -> m.flags().has(AccessFlag.PUBLIC) && !(inherited && m.methodName().equalsString("<init>")))
                .forEach(m -> members.putIfAbsent(m.methodName() + "" + m.methodType(), m.flags().has(AccessFlag.STATIC)));
        model.fields().forEach(f -> members.putIfAbsent(f.fieldName() + ":" + f.fieldType(), f.flags().has(AccessFlag.STATIC)));
        Stream.concat(model.superclass().stream(), model.interfaces().stream())
                .forEach(base -> collect(base.asInternalName().replace('/', '.'), members, supertypes));
    }

    static void compareDeclarations(Class<?> type, Map<String, Boolean> members, Set<String> supertypes) throws Exception {
        ClassModel model = LIBRARY.get(type.getName());
        if (model.flags().has(AccessFlag.INTERFACE) != type.isInterface()) System.out.println(type + ": class and interface differ");
        if (model.flags().has(AccessFlag.FINAL) && !Modifier.isFinal(type.getModifiers()) && type.getConstructors().length > 0) {
            System.out.println(type + ": should not be final");
        }
        for (String other : LIBRARY.keySet()) {
            boolean marker = other.equals("java.io.Serializable") || other.equals("java.lang.Cloneable");
            if (!isPublic(other) || marker || Class.forName(other).isAssignableFrom(type) == supertypes.contains(other)) continue;
            if (!supertypes.contains(other) || !other.startsWith("java.util.Abstract")) System.out.println(type + ": differs in being a " + other);
        }
        for (Method method : type.getMethods()) {
            String key = key(method);
            String parameters = key.substring(0, key.indexOf(')') + 1);
            if (members.containsKey(key) && members.get(key) != Modifier.isStatic(method.getModifiers())) System.out.println(method + ": static differs");
            boolean chosenByJavac = !method.isBridge() && type.getMethod(method.getName(), method.getParameterTypes()).equals(method);
            if (chosenByJavac && !members.containsKey(key) && members.keySet().stream().anyMatch(member -> member.startsWith(parameters))) {
                System.out.println(type + ": the return type differs from " + method);
            }
        }
    }

    static String key(Executable call) {
        Class<?> result = call instanceof Method method ? method.getReturnType() : void.class;
        return name(call) + MethodType.methodType(result, call.getParameterTypes()).toMethodDescriptorString();
    }

    static String name(Executable call) { return call instanceof Method ? call.getName() : "<init>"; }

    static String label(Class<?> type, Executable call) {
        return type.getName() + "." + name(call) + Stream.of(call.getParameterTypes()).map(Class::getSimpleName).collect(Collectors.joining(",", "(", ")"));
    }

    static boolean needsReceiver(Executable call) {
        return call instanceof Method && !Modifier.isStatic(call.getModifiers());
    }

    static List<Executable> callable(Class<?> type, Set<String> members) {
        Map<String, Executable> calls = new TreeMap<>();
        Stream<Executable> constructors = Modifier.isAbstract(type.getModifiers()) ? Stream.of() : Stream.of(type.getConstructors());
        Stream.concat(constructors, Stream.of(type.getMethods()))
                .filter(call -> members.contains(key(call)) && call.getDeclaringClass() != Object.class)
                .filter(call -> !call.getName().equals("compareTo") || call.getParameterTypes()[0] == type)
                .filter(call -> !needsReceiver(call) || SAMPLES.contains(sample(type, type)))
                .filter(call -> Stream.of(call.getParameterTypes()).allMatch(parameter -> SAMPLES.contains(sample(type, parameter))))
                .forEach(call -> calls.put(label(type, call), call));
        return new ArrayList<>(calls.values());
    }

    /** Sizes and indexes are small. Arithmetic gets the extremes. */
    static String sample(Class<?> owner, Class<?> type) {
        boolean arithmetic = Number.class.isAssignableFrom(owner) && owner.getPackageName().equals("java.lang")
                || owner == Math.class || owner == StrictMath.class || owner == Character.class;
        if (arithmetic && (type == int.class || type == long.class || type == String.class)) return "any_" + type.getSimpleName();
        return "a_" + type.getSimpleName().replace("[]", "s");
    }

    static String program(String program, Class<?> type, List<Executable> calls) {
        StringBuilder cases = new StringBuilder();
        StringBuilder runs = new StringBuilder();
        for (int i = 0; i < calls.size(); i++) {
            Executable call = calls.get(i);
            List<Class<?>> types = new ArrayList<>(List.of(call.getParameterTypes()));
            if (needsReceiver(call)) types.addFirst(type);
            List<String> names = IntStream.range(0, types.size()).mapToObj(n -> "v" + n).toList();
            cases.append("case " + i + ": { ");
            for (int n = 0; n < types.size(); n++) {
                cases.append(types.get(n).getCanonicalName() + " v" + n + " = Samples." + sample(type, types.get(n)) + "(); ");
            }
            String target = needsReceiver(call) ? "v0." + call.getName()
                    : call instanceof Method ? type.getCanonicalName() + "." + call.getName() : "new " + type.getCanonicalName();
            String invocation = target + "(" + String.join(", ", names.subList(needsReceiver(call) ? 1 : 0, names.size())) + ")";
            cases.append("given(new Object[] {" + String.join(", ", names) + "}); ");
            cases.append(key(call).endsWith("V") && call instanceof Method ? invocation + "; return null; }\n" : "return " + invocation + "; }\n");
            runs.append("trial.repeat(" + i + ", \"" + label(type, call) + "\", " + types.size() + ", " + isExcepted("valid ", label(type, call)) + ");\n");
        }
        return "public class " + program + " extends Trial {\nObject call(int which) throws Throwable { switch (which) {\n" + cases
                + "} throw new Error(); }\npublic static void main(String[] arguments) { Trial trial = new " + program + "();\n" + runs + "} }\n";
    }
}
