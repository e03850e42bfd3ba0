package org.serialthreads.state;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.serialthreads.state.ClassFile.Variable;

/**
 * The static final fields of other classes that a class's code names. A variable may point to such a constant, and a
 * restore must then neither overwrite nor copy it.
 */
final class UsedConstants {
    private static final ClassValue<List<Field>> BY_USER = new ClassValue<List<Field>>() {
        @Override
        protected List<Field> computeValue(Class<?> user) {
            ClassFile file = ClassFiles.of(user);
            return file == null ? new ArrayList<>() : fields(file);
        }
    };

    private UsedConstants() {}

    static List<Field> of(Class<?> user) {
        return BY_USER.get(user);
    }

    private static List<Field> fields(ClassFile user) {
        List<Field> fields = new ArrayList<>();
        for (String[] member : user.namedFields()) {
            ClassFile owner = member[2].length() == 1 ? null : user.files.get(member[0]);
            Variable variable = owner == null ? null : owner.field(member[1]);
            Field field = variable != null && variable.owner != user && isConstant(variable) ? reflect(variable) : null;
            if (field != null && !field.getType().isEnum() && !Kinds.isWiring(field.getType())) fields.add(field);
        }
        return fields;
    }

    /** Null if its class cannot be linked. */
    private static Field reflect(Variable variable) {
        try {
            Class<?> owner = variable.owner.loaded();
            return owner == null ? null : owner.getDeclaredField(variable.name);
        } catch (NoSuchFieldException | LinkageError ofAnOptionalLibrary) {
            return null;
        }
    }

    /** An enum's constants and strings are restored as themselves anyway. */
    private static boolean isConstant(Variable field) {
        return field.is(Modifier.STATIC) && field.is(Modifier.FINAL) && !field.descriptor.equals("Ljava/lang/String;")
                && !field.is(Modifier.TRANSIENT | ClassFile.SYNTHETIC | ClassFile.ENUM);
    }
}
