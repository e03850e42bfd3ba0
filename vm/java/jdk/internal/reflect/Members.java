package jdk.internal.reflect;

import java.lang.reflect.*;
import java.util.*;

/** The declarations of one class, read when they are first wanted. */
public final class Members {
    private static final ClassValue<Members> ALL = new ClassValue<>() {
        protected Members computeValue(Class<?> type) { return new Members(type); }
    };

    public final Declaration self;
    private final Declaration[][] declared = new Declaration[4][], visible = new Declaration[4][];

    private Members(Class<?> type) { self = new Declaration(type, Declaration.CLASS, 0); }

    public static Members of(Class<?> type) { return ALL.get(type); }

    public Declaration[] declared(int kind) {
        if (declared[kind] != null) return declared[kind];
        Declaration[] all = new Declaration[Declaration.count(self.owner, kind)];
        for (int i = 0; i < all.length; i++) all[i] = new Declaration(self.owner, kind, i);
        return declared[kind] = all;
    }

    /** The public fields or methods, inherited ones included, in the order in which they are looked up. */
    public Declaration[] visible(int kind) {
        if (visible[kind] != null) return visible[kind];
        List<Declaration> all = new ArrayList<>(Arrays.asList(declared(kind)));
        List<Class<?>> bases = new ArrayList<>(Arrays.asList(self.owner.getInterfaces()));
        if (self.owner.getSuperclass() != null) bases.add(kind == Declaration.FIELD ? bases.size() : 0, self.owner.getSuperclass());
        for (Class<?> base : bases) {
            for (Declaration member : of(base).visible(kind)) {
                if (kind == Declaration.FIELD || !member.name.equals("<init>") && !(base.isInterface() && member.is(Modifier.STATIC))) all.add(member);
            }
        }
        Map<Object, List<Declaration>> alike = new LinkedHashMap<>();
        for (Declaration member : all) {
            if (!member.is(Modifier.PUBLIC)) continue;
            List<Declaration> rivals = alike.computeIfAbsent(kind == Declaration.FIELD ? member : member.name + member.descriptor, key -> new ArrayList<>());
            rivals.removeIf(rival -> overrides(member, rival));
            if (rivals.stream().noneMatch(rival -> overrides(rival, member))) rivals.add(member);
        }
        return visible[kind] = alike.values().stream().flatMap(List::stream).toArray(Declaration[]::new);
    }

    private static boolean overrides(Declaration method, Declaration other) {
        return method.owner.isInterface() == other.owner.isInterface() ? other.owner.isAssignableFrom(method.owner) : other.owner.isInterface();
    }

    /** The member whose descriptor starts like this. Of several methods, the one with the most specific result. */
    public static Declaration find(Declaration[] members, String name, String descriptor) {
        Declaration found = null;
        for (Declaration member : members) {
            if (!member.name.equals(name) || !member.descriptor.startsWith(descriptor)) continue;
            if (found == null || !descriptor.isEmpty() && found.type() != member.type() && found.type().isAssignableFrom(member.type())) found = member;
        }
        return found;
    }

    public static Declaration behind(Member member) {
        Members all = of(member.getDeclaringClass());
        if (member instanceof Field field) return find(all.declared(Declaration.FIELD), field.getName(), field.getType().descriptorString());
        String rest = member instanceof Method method ? method.getReturnType().descriptorString() : "V";
        return find(all.declared(Declaration.METHOD), member instanceof Method ? member.getName() : "<init>", parameters(((Executable) member).getParameterTypes()) + rest);
    }

    public static Field[] fields(Declaration[] members) {
        Field[] fields = new Field[members.length];
        for (int i = 0; i < fields.length; i++) fields[i] = new Field(members[i]);
        return fields;
    }

    public static Method[] methods(Declaration[] members) {
        List<Method> methods = new ArrayList<>();
        for (Declaration member : members) if (member.name.charAt(0) != '<') methods.add(new Method(member));
        return methods.toArray(new Method[0]);
    }

    public static Constructor<?>[] constructors(Declaration[] members) {
        return Arrays.stream(members).filter(member -> member.name.equals("<init>")).map(member -> new Constructor<>(member, member.owner)).toArray(Constructor<?>[]::new);
    }

    /** The parameters as a descriptor has them. */
    public static String parameters(Class<?>[] types) {
        StringBuilder text = new StringBuilder("(");
        for (int i = 0; types != null && i < types.length; i++) text.append(types[i] == null ? "null" : types[i].descriptorString());
        return text.append(')').toString();
    }
}
