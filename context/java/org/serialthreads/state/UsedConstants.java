package org.serialthreads.state;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/**
 * The static final fields of other classes that a class's code names. A variable may point to such a constant, and a
 * restore must then neither overwrite nor copy it. Reflection does not tell them, so they are from the class file.
 */
final class UsedConstants {
    private static final int TEXT = 1, LONG = 5, DOUBLE = 6, CLASS = 7, STRING = 8, FIELD = 9, HANDLE = 15;
    private static final int METHOD_TYPE = 16, MODULE = 19, PACKAGE = 20;
    private static final ClassValue<List<Field>> BY_USER = new ClassValue<List<Field>>() {
        @Override
        protected List<Field> computeValue(Class<?> user) {
            try (InputStream file = user.getResourceAsStream("/" + user.getName().replace('.', '/') + ".class")) {
                if (file == null) return new ArrayList<>();
                return new UsedConstants(new DataInputStream(new BufferedInputStream(file))).fields(user);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    };

    /** For each entry of the constant pool: its tag, its text, and the two entries that it refers to. */
    private final int[] tags, firsts, seconds;
    private final String[] texts;

    private UsedConstants(DataInputStream file) throws IOException {
        file.readLong(); // The magic number and the version.
        int count = file.readUnsignedShort();
        tags = new int[count];
        firsts = new int[count];
        seconds = new int[count];
        texts = new String[count];
        for (int i = 1; i < count; i++) {
            int tag = file.readUnsignedByte();
            tags[i] = tag;
            if (tag == TEXT) {
                texts[i] = file.readUTF();
            } else if (tag == LONG || tag == DOUBLE) {
                file.readLong();
                i++;
            } else {
                firsts[i] = tag == HANDLE ? file.readUnsignedByte() : file.readUnsignedShort();
                boolean hasOne = tag == CLASS || tag == STRING || tag == METHOD_TYPE || tag == MODULE || tag == PACKAGE;
                if (!hasOne) seconds[i] = file.readUnsignedShort();
            }
        }
    }

    static List<Field> of(Class<?> user) {
        return BY_USER.get(user);
    }

    private List<Field> fields(Class<?> user) {
        List<Field> fields = new ArrayList<>();
        for (int i = 1; i < tags.length; i++) {
            if (tags[i] != FIELD || texts[seconds[seconds[i]]].length() == 1) continue;
            Class<?> owner = Names.load(texts[firsts[firsts[i]]].replace('/', '.'), user.getClassLoader());
            Field field = resolve(owner, texts[firsts[seconds[i]]]);
            if (field != null && field.getDeclaringClass() != user && isConstant(field)) fields.add(field);
        }
        return fields;
    }

    /** Null for one of the library's, or of a class that cannot be linked. */
    private static Field resolve(Class<?> owner, String name) {
        if (owner == null || Kinds.isLibrary(owner)) return null;
        try {
            for (Field field : owner.getDeclaredFields()) {
                if (field.getName().equals(name)) return field;
            }
        } catch (LinkageError ofAnOptionalLibrary) {
            return null;
        }
        for (Class<?> parent : owner.getInterfaces()) {
            Field field = resolve(parent, name);
            if (field != null) return field;
        }
        return resolve(owner.getSuperclass(), name);
    }

    /** An enum's constants and strings are restored as themselves anyway. */
    private static boolean isConstant(Field field) {
        int modifiers = field.getModifiers();
        Class<?> type = field.getType();
        return Modifier.isStatic(modifiers) && Modifier.isFinal(modifiers) && !Modifier.isTransient(modifiers)
                && !field.isSynthetic() && !type.isEnum() && type != String.class && !Kinds.isWiring(type);
    }
}
