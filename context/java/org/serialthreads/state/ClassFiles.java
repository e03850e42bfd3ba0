package org.serialthreads.state;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The program's class files, as one loader finds them. They tell what reflection does not, also of the classes that the
 * rewriter has left alone. Reading one loads no class.
 */
final class ClassFiles {
    /** Only their classes keep them, so that a loader can be collected. */
    private static final List<WeakReference<ClassFiles>> ALL = new ArrayList<>();
    private static final ClassValue<ClassFiles> BY_CLASS = new ClassValue<ClassFiles>() {
        @Override
        protected ClassFiles computeValue(Class<?> type) {
            return of(type.getClassLoader());
        }
    };

    private final ClassLoader loader;
    private final Map<String, ClassFile> files = new HashMap<>();

    private ClassFiles(ClassLoader loader) {
        this.loader = loader;
    }

    private static synchronized ClassFiles of(ClassLoader loader) {
        for (int i = ALL.size() - 1; i >= 0; i--) {
            ClassFiles known = ALL.get(i).get();
            if (known == null) ALL.remove(i);
            else if (known.loader == loader) return known;
        }
        ClassFiles added = new ClassFiles(loader);
        ALL.add(new WeakReference<>(added));
        return added;
    }

    /** Null for a class of the library, or one that has no file. */
    static ClassFile of(Class<?> type) {
        return find(type.getName(), type);
    }

    /** Null too if the field is. */
    static ClassFile.Variable of(Field field) {
        ClassFile owner = field == null ? null : of(field.getDeclaringClass());
        return owner == null ? null : owner.fields.get(field.getName());
    }

    /** The one that a class means by this name. */
    static ClassFile find(String name, Class<?> user) {
        return BY_CLASS.get(user).get(name);
    }

    /** The name has dots. */
    synchronized ClassFile get(String name) {
        ClassFile known = files.get(name);
        if (known != null || name == null || files.containsKey(name)) return known;
        files.put(name, name.startsWith("[") || Kinds.isLibrary(name) ? null : read(name));
        return files.get(name);
    }

    /** The class, not initialised, or null. */
    Class<?> load(String name) {
        return Names.load(name, loader);
    }

    private ClassFile read(String name) {
        try (InputStream in = loader == null ? null : loader.getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (in == null) return null;
            byte[] bytes = new byte[in.available() + 1];
            for (int size = 0, count; (count = in.read(bytes, size, bytes.length - size)) >= 0; ) {
                size += count;
                if (size == bytes.length) bytes = Arrays.copyOf(bytes, 2 * size);
            }
            return ClassFile.isOne(bytes) ? new ClassFile(this, bytes) : null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
