package org.serialthreads.agent;

import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** Finds the jars and folders that class loaders read, in the order in which they search them. */
final class ClassPath {
    private ClassPath() {}

    /** A loader's own entries, without its parent's. Empty for a kind of loader that does not tell. */
    static Set<File> of(ClassLoader loader) throws IOException {
        Set<File> entries = new LinkedHashSet<>();
        String property = System.getProperty("java.class.path", "");
        if (loader instanceof URLClassLoader) {
            for (URL url : ((URLClassLoader) loader).getURLs()) {
                add(entries, file(url));
            }
        } else if (loader == ClassLoader.getSystemClassLoader() && !property.isEmpty()) {
            for (String entry : property.split(File.pathSeparator, -1)) {
                add(entries, new File(entry));
            }
        }
        return entries;
    }

    /** The entries of a loader's ancestors, then its own. */
    static Set<File> visibleTo(ClassLoader loader) throws IOException {
        Set<File> entries = loader == null ? new LinkedHashSet<>() : visibleTo(loader.getParent());
        entries.addAll(of(loader));
        return entries;
    }

    /** The jar or folder in which a resource of this name was found, or null if it is neither. */
    static File rootOf(URL resource, String name) throws IOException {
        boolean inJar = resource.getProtocol().equals("jar");
        File root = file(inJar ? ((JarURLConnection) resource.openConnection()).getJarFileURL() : resource);
        for (int depth = inJar ? 0 : name.split("/").length; depth > 0 && root != null; depth--) {
            root = root.getParentFile();
        }
        return root == null ? null : root.getCanonicalFile();
    }

    private static void add(Set<File> entries, File entry) {
        if (entry == null || !entry.getAbsoluteFile().exists()) {
            return;
        }
        try {
            File real = entry.getCanonicalFile();
            if (real.isDirectory()) {
                entries.add(real);
                return;
            }
            try (JarFile jar = new JarFile(real, false)) {
                Manifest manifest = jar.getManifest();
                String more = manifest == null ? null : manifest.getMainAttributes().getValue("Class-Path");
                if (entries.add(real) && more != null && !more.trim().isEmpty()) {
                    for (String relative : more.trim().split("\\s+")) {
                        add(entries, file(real.toURI().resolve(new URI(relative)).toURL()));
                    }
                }
            }
        } catch (IOException | URISyntaxException unreadable) {
            // The JVM passes over such an entry too, so no class comes from it.
        }
    }

    /** A file URL may hold a space as it is or as an escape, so it is not always a valid URI. */
    private static File file(URL url) throws IOException {
        if (!url.getProtocol().equals("file")) {
            return null;
        }
        return new File(URLDecoder.decode(url.getPath().replace("+", "%2B"), "UTF-8"));
    }
}
