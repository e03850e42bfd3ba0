package org.serialthreads.agent;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.serialthreads.transformer.IStrategy;
import org.serialthreads.transformer.NotTransformableException;

/** What the {@code tickweave} program made of a class path: each class that it changed, added or refused. */
final class Overlay {
    private final Map<String, byte[]> entries = new HashMap<>();
    private final byte[] jar;

    /** Rewrites the classes in {@code inputs} whose names start with one of the prefixes, or all if there are none. */
    Overlay(IStrategy strategy, Collection<File> inputs, Collection<File> libraries, List<String> prefixes) {
        List<String> command = new ArrayList<>();
        command.add(System.getProperty("tickweave.binary", "tickweave"));
        command.add("overlay");
        command.add("--strategy=" + strategy.name());
        command.add("--release=" + System.getProperty("java.specification.version").replaceFirst("^1\\.", ""));
        if (Boolean.getBoolean("tickweave.infer")) {
            command.add("--infer");
        }
        for (String prefix : prefixes) {
            command.add("--prefix=" + prefix);
        }
        for (String glob : System.getProperty("tickweave.exclude", "").split(",")) {
            if (!glob.trim().isEmpty()) {
                command.add("--exclude=" + glob.trim());
            }
        }
        StringBuilder request = new StringBuilder();
        for (File input : inputs) {
            request.append("input ").append(input).append('\n');
        }
        for (File library : libraries) {
            request.append("library ").append(library).append('\n');
        }
        jar = run(command, request.toString());
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(jar))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                entries.put(entry.getName(), readAll(zip));
            }
        } catch (IOException e) {
            throw new NotTransformableException(command.get(0) + " did not answer with a jar", e);
        }
    }

    /** The bytes of a class such as {@code a/B}, or null if it stays as it is. Throws if it was refused. */
    byte[] find(String internalName) {
        byte[] diagnostic = entries.get(internalName + ".refused");
        if (diagnostic != null) {
            throw new NotTransformableException(new String(diagnostic, StandardCharsets.UTF_8));
        }
        return entries.get(internalName + ".class");
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Saves it as a jar that lasts as long as the JVM. */
    File save() throws IOException {
        File file = Files.write(Files.createTempFile("tickweave", ".jar"), jar).toFile();
        file.deleteOnExit();
        return file;
    }

    private static byte[] run(List<String> command, String request) {
        Process process;
        try {
            process = new ProcessBuilder(command).start();
        } catch (IOException e) {
            throw new NotTransformableException("cannot run `" + command.get(0) + "`, which rewrites the classes. "
                    + "Put tickweave on PATH, or name it with -Dtickweave.binary=FILE", e);
        }
        try (InputStream output = process.getInputStream(); InputStream errors = process.getErrorStream()) {
            try (OutputStream input = process.getOutputStream()) {
                input.write(request.getBytes(StandardCharsets.UTF_8));
            } catch (IOException endedEarly) {
                // It refused its arguments, and its message follows.
            }
            // It writes a jar or one message, never both, so reading them in turn cannot block.
            byte[] jar = readAll(output);
            String message = new String(readAll(errors), StandardCharsets.UTF_8).trim();
            if (process.waitFor() != 0) {
                throw new NotTransformableException(message.isEmpty() ? command.get(0) + " failed" : message);
            }
            return jar;
        } catch (IOException e) {
            throw new NotTransformableException("cannot read the answer of " + command.get(0), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new NotTransformableException("interrupted while waiting for " + command.get(0), e);
        }
    }

    static byte[] readAll(InputStream input) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
            bytes.write(buffer, 0, count);
        }
        return bytes.toByteArray();
    }
}
