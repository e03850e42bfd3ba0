package tickweave.gradle;

import java.io.File;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.Directory;
import org.gradle.api.file.FileCollection;
import org.gradle.api.plugins.JavaLibraryPlugin;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.TaskProvider;

/** Puts rewritten classes in the place of each source set's compiled ones, and adds the runtime as a dependency. */
public final class TickweavePlugin implements Plugin<Project> {
    @Override
    public void apply(Project project) {
        project.getPluginManager().apply(JavaPlugin.class);
        TickweaveExtension extension = project.getExtensions().create("tickweave", TickweaveExtension.class);
        ProviderFactory providers = project.getProviders();
        File root = project.getRootDir();
        Provider<File> binary = providers.gradleProperty("tickweave.binary")
                .map(path -> root.toPath().resolve(path).toFile())
                .orElse(providers.environmentVariable("PATH").orElse("").map(TickweavePlugin::findOnPath));
        extension.getBinary().convention(project.getLayout().file(binary));
        project.getTasks().withType(TickweaveTask.class).configureEach(task -> {
            task.setGroup("build");
            task.getBinary().convention(extension.getBinary());
        });

        Provider<Directory> folder = project.getLayout().getBuildDirectory().dir("tickweave");
        // A distribution puts the jars of all its projects into one folder, so each needs a name of its own.
        String jarName = "tickweave-runtime" + project.getPath().replaceAll(":$", "").replace(':', '-') + ".jar";
        TaskProvider<RuntimeJar> jar = project.getTasks().register("tickweaveRuntime", RuntimeJar.class, task -> {
            task.setDescription("Writes the tickweave runtime jar.");
            task.getJar().set(folder.map(directory -> directory.file(jarName)));
        });
        FileCollection runtime = project.files(jar);
        project.getPlugins().withType(JavaLibraryPlugin.class, plugin -> project.getDependencies().add("api", runtime));

        SourceSetContainer sourceSets = project.getExtensions().getByType(SourceSetContainer.class);
        sourceSets.all(sourceSet -> {
            project.getDependencies().add(sourceSet.getImplementationConfigurationName(), runtime);
            project.getTasks().register(taskName(sourceSet), Rewrite.class, task -> {
                task.setDescription("Rewrites the " + sourceSet.getName() + " classes into continuations.");
                String libraries = sourceSet.getRuntimeClasspathConfigurationName();
                task.getClasspath().from(project.getConfigurations().named(libraries));
                task.getClasspath().from(sourceSet.getCompileClasspath());
                task.getStrategy().convention(extension.getStrategy());
                task.getExcludes().convention(extension.getExcludes());
                task.getArguments().convention(extension.getArguments());
                task.getDestination().convention(folder.map(directory -> directory.dir(sourceSet.getName())));
            });
        });
        // By then the plugins of other languages have added their class folders.
        project.afterEvaluate(evaluated -> {
            sourceSets.all(sourceSet -> replaceOutput(project, sourceSet));
            if (extension.getTestStrategy().isPresent() || project.getPluginManager().hasPlugin("jacoco")) {
                TestAgent.configure(project, extension, jar);
            }
        });
    }

    /** Tests, jars, {@code run} and other projects all take a source set's classes from this one collection. */
    private static void replaceOutput(Project project, SourceSet sourceSet) {
        ConfigurableFileCollection output = (ConfigurableFileCollection) sourceSet.getOutput().getClassesDirs();
        FileCollection compiled = project.files(output.getFrom().toArray()).builtBy(output.getBuiltBy().toArray());
        TaskProvider<Rewrite> rewrite = project.getTasks().named(taskName(sourceSet), Rewrite.class);
        rewrite.configure(task -> task.getClasses().from(compiled));
        output.setFrom(rewrite.flatMap(Rewrite::getDestination));
        output.builtBy(rewrite);
    }

    private static String taskName(SourceSet sourceSet) {
        return sourceSet.getTaskName("rewrite", "Classes");
    }

    private static File findOnPath(String path) {
        for (String folder : path.split(File.pathSeparator)) {
            File candidate = new File(folder, File.separatorChar == '\\' ? "tickweave.exe" : "tickweave");
            if (candidate.isFile() && candidate.canExecute()) {
                return candidate.getAbsoluteFile();
            }
        }
        throw new GradleException("tickweave is not on PATH. Install it, or name it with -Ptickweave.binary=FILE");
    }
}
