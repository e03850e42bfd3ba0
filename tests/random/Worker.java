import java.io.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import javax.tools.*;

/**
 * Compiles and runs batches in memory, so that one warm JVM serves them all. The argument is the class path to compile
 * against. A request and an answer are each a text and a list of named files. The text "compile" asks for the classes
 * of the sources, or else javac's complaints; any other is the arguments for the Driver among the classes.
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
            String request = new String(read(in), StandardCharsets.UTF_8);
            Map<String, byte[]> files = new HashMap<>();
            for (int count = in.readInt(); count > 0; count--) files.put(new String(read(in), StandardCharsets.UTF_8), read(in));
            Map<String, ByteArrayOutputStream> classes = new TreeMap<>();
            write(out, (request.equals("compile") ? compile(files, classes) : run(files, request.split(" "))).getBytes(StandardCharsets.UTF_8));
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

    static String run(Map<String, byte[]> classes, String[] arguments) throws InterruptedException {
        ClassLoader loader = new ClassLoader(null) {
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                byte[] bytes = classes.get(name.replace('.', '/') + ".class");
                if (bytes == null) throw new ClassNotFoundException(name);
                return defineClass(name, bytes, 0, bytes.length);
            }
        };
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true, StandardCharsets.UTF_8));
        FutureTask<Object> task = new FutureTask<>(() -> loader.loadClass("Driver").getMethod("main", String[].class).invoke(null, (Object) arguments));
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
