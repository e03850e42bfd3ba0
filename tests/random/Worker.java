import java.io.*;
import java.lang.module.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.*;
import javax.tools.*;

/**
 * Compiles and runs batches in memory, so that one warm JVM serves them all. The argument is the class path to compile
 * against. A request and an answer are each a text and a list of named files. A request's text has a word on each line:
 * "compile" asks for the classes of the sources, or else javac's complaints; "javac" passes the other words to javac;
 * "run" is followed by a folder of modules or nothing, a main class and its arguments.
 */
public class Worker {
    static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    static final StandardJavaFileManager FILES = JAVAC.getStandardFileManager(null, null, null);
    static final int PATIENCE_SECONDS = 60;

    public static void main(String[] arguments) throws Exception {
        DataInputStream in = new DataInputStream(System.in);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        FILES.setLocation(StandardLocation.CLASS_PATH, List.of(new File(arguments[0])));
        while (true) {
            List<String> request = List.of(new String(read(in), StandardCharsets.UTF_8).split("\n"));
            Map<String, byte[]> files = new HashMap<>();
            for (int count = in.readInt(); count > 0; count--) files.put(new String(read(in), StandardCharsets.UTF_8), read(in));
            Map<String, ByteArrayOutputStream> classes = new TreeMap<>();
            String answer = switch (request.get(0)) {
                case "compile" -> compile(files, classes);
                case "javac" -> javac(request.subList(1, request.size()));
                default -> run(files, modules(request.get(1)), request.get(2), request.stream().skip(3).toArray(String[]::new));
            };
            write(out, answer.getBytes(StandardCharsets.UTF_8));
            out.writeInt(classes.size());
            for (var entry : classes.entrySet()) {
                write(out, entry.getKey().getBytes(StandardCharsets.UTF_8));
                write(out, entry.getValue().toByteArray());
            }
            out.flush();
        }
    }

    static byte[] read(DataInputStream in) throws IOException {
        return in.readNBytes(in.readInt());
    }

    static void write(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    static String compile(Map<String, byte[]> sources, Map<String, ByteArrayOutputStream> classes) {
        List<JavaFileObject> units = new ArrayList<>();
        sources.forEach((name, text) -> units.add(new SimpleJavaFileObject(URI.create("memory:/" + name), JavaFileObject.Kind.SOURCE) {
            public CharSequence getCharContent(boolean lenient) { return new String(text, StandardCharsets.UTF_8); }
        }));
        JavaFileManager memory = new ForwardingJavaFileManager<>(FILES) {
            public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                String path = name.replace('.', '/') + ".class";
                return new SimpleJavaFileObject(URI.create("memory:/" + path), kind) {
                    public OutputStream openOutputStream() {
                        return classes.computeIfAbsent(path, unused -> new ByteArrayOutputStream());
                    }
                };
            }
        };
        StringWriter complaints = new StringWriter();
        boolean compiled = JAVAC.getTask(complaints, memory, null, List.of("-proc:none", "-nowarn", "-g"), null, units).call();
        return compiled ? "" : complaints.toString();
    }

    static String javac(List<String> arguments) {
        ByteArrayOutputStream complaints = new ByteArrayOutputStream();
        return JAVAC.run(null, complaints, complaints, arguments.toArray(String[]::new)) == 0 ? "" : complaints.toString();
    }

    /** The loader of the modules in a folder. */
    static ClassLoader modules(String folder) {
        if (folder.isEmpty()) return null;
        ModuleFinder finder = ModuleFinder.of(Path.of(folder));
        List<String> names = finder.findAll().stream().map(module -> module.descriptor().name()).toList();
        Configuration resolved = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), names);
        return ModuleLayer.boot().defineModulesWithOneLoader(resolved, null).findLoader(names.get(0));
    }

    static String run(Map<String, byte[]> classes, ClassLoader parent, String main, String[] arguments) throws InterruptedException {
        ClassLoader loader = new ClassLoader(parent) {
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                byte[] bytes = classes.get(name.replace('.', '/') + ".class");
                if (bytes == null) throw new ClassNotFoundException(name);
                return defineClass(name, bytes, 0, bytes.length);
            }

            // Save states read the class files.
            public java.io.InputStream getResourceAsStream(String name) {
                return classes.containsKey(name) ? new java.io.ByteArrayInputStream(classes.get(name)) : super.getResourceAsStream(name);
            }
        };
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true, StandardCharsets.UTF_8));
        FutureTask<Object> task = new FutureTask<>(() -> loader.loadClass(main).getMethod("main", String[].class).invoke(null, (Object) arguments));
        new Thread(null, task, "driver", 16 << 20).start();
        try {
            task.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            System.out.println(e.getCause() + ": " + e.getCause().getCause());
        } catch (TimeoutException e) {
            // Nothing else stops a thread. The test starts another worker.
            Runtime.getRuntime().halt(1);
        }
        return output.toString(StandardCharsets.UTF_8);
    }
}
