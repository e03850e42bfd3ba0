package tickweave.gradle;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.gradle.api.Project;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.FileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.testing.Test;
import org.gradle.process.CommandLineArgumentProvider;
import org.gradle.testing.jacoco.tasks.JacocoReportBase;

/**
 * Runs tests on the compiler's classes, which tickweave's agent rewrites. So they can have a strategy of their own, and
 * JaCoCo can instrument and report on the code of the source.
 */
final class TestAgent {
    private TestAgent() {}

    /** The JVM options that start the agent with the project's settings. */
    public abstract static class AgentOptions implements CommandLineArgumentProvider, RewriteSettings {
        /** For Gradle. */
        public AgentOptions() {}

        /** The runtime jar. */
        @Classpath
        public abstract RegularFileProperty getJar();

        /** See {@link TickweaveExtension#getBinary}. */
        @InputFile
        @PathSensitive(PathSensitivity.NONE)
        public abstract RegularFileProperty getBinary();

        @Override
        public List<String> asArguments() {
            List<String> excludes = new ArrayList<>(getExcludes().get());
            String arguments = String.join("\n", getArguments().get()).replace("--exclude\n", "--exclude=");
            arguments.lines().filter(argument -> argument.startsWith("--exclude="))
                    .forEach(argument -> excludes.add(argument.substring("--exclude=".length())));
            return List.of(
                    "-javaagent:" + getJar().get().getAsFile() + "=" + getStrategy().getOrElse(""),
                    "-Dtickweave.binary=" + getBinary().get().getAsFile(),
                    "-Dtickweave.exclude=" + String.join(",", excludes),
                    "-Dtickweave.infer=" + getArguments().get().contains("--infer"));
        }
    }

    static void configure(Project project, TickweaveExtension extension, Provider<RuntimeJar> jar) {
        AgentOptions options = project.getObjects().newInstance(AgentOptions.class);
        options.getJar().set(jar.flatMap(RuntimeJar::getJar));
        options.getBinary().set(extension.getBinary());
        options.getStrategy().set(extension.getTestStrategy().orElse(extension.getStrategy()));
        options.getExcludes().set(extension.getExcludes());
        options.getArguments().set(extension.getArguments());
        project.getTasks().withType(Test.class).configureEach(test -> {
            test.setClasspath(compiled(project, test.getClasspath()));
            test.getJvmArgumentProviders().add(options);
            // The agent cannot add classes to a named module.
            test.getModularity().getInferModulePath().set(false);
        });
        project.getTasks().withType(JacocoReportBase.class).configureEach(report -> {
            ConfigurableFileCollection classes = report.getClassDirectories();
            classes.setFrom(compiled(project, project.files(classes.getFrom().toArray())));
        });
    }

    /** The same files, with the compiler's in place of each rewritten folder or class. */
    private static FileCollection compiled(Project project, FileCollection files) {
        Map<File, Set<File>> origins = new HashMap<>();
        for (String name : project.getTasks().withType(Rewrite.class).getNames()) {
            Rewrite rewrite = project.getTasks().named(name, Rewrite.class).get();
            origins.put(rewrite.getDestination().get().getAsFile(), rewrite.getClasses().getFiles());
        }
        return project.files(files.getElements().map(elements -> {
            List<File> result = new ArrayList<>();
            elements.forEach(element -> result.addAll(compiled(origins, element.getAsFile())));
            return result;
        }));
    }

    /** A report that leaves classes out names the others one by one. */
    private static List<File> compiled(Map<File, Set<File>> origins, File file) {
        for (Map.Entry<File, Set<File>> origin : origins.entrySet()) {
            if (file.toPath().startsWith(origin.getKey().toPath())) {
                String name = origin.getKey().toPath().relativize(file.toPath()).toString();
                return origin.getValue().stream().map(folder -> name.isEmpty() ? folder : new File(folder, name))
                        .filter(compiled -> name.isEmpty() || compiled.exists()).toList();
            }
        }
        return List.of(file);
    }
}
