package tickweave.gradle;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import javax.inject.Inject;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.FileSystemOperations;
import org.gradle.api.tasks.CacheableTask;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.SkipWhenEmpty;
import org.gradle.api.tasks.TaskAction;

/**
 * Rewrites the classes of one source set.
 *
 * <p>A class's result depends on the bodies of the methods that it calls. So any change rewrites them all, from the
 * compiler's untouched output, and libraries count with their bodies and not only their signatures.
 */
@CacheableTask
public abstract class Rewrite extends TickweaveTask implements RewriteSettings {
    /** The compilers' output folders. */
    @Classpath
    @SkipWhenEmpty
    public abstract ConfigurableFileCollection getClasses();

    /** The libraries that the classes use. */
    @Classpath
    public abstract ConfigurableFileCollection getClasspath();

    /** The folder for the result. */
    @OutputDirectory
    public abstract DirectoryProperty getDestination();

    /** Gradle's service for deleting files. */
    @Inject
    protected abstract FileSystemOperations getFileSystemOperations();

    @TaskAction
    void rewrite() {
        File destination = getDestination().get().getAsFile();
        getFileSystemOperations().delete(spec -> spec.delete(destination));
        List<String> arguments = new ArrayList<>(List.of("rewrite", "-o", destination.getPath()));
        getClasses().filter(File::exists).forEach(folder -> arguments.add(folder.getPath()));
        getClasspath().filter(File::exists).forEach(entry -> arguments.add("--classpath=" + entry));
        getExcludes().get().forEach(glob -> arguments.add("--exclude=" + glob));
        if (getStrategy().isPresent()) {
            arguments.add("--strategy=" + getStrategy().get());
        }
        arguments.addAll(getArguments().get());
        run(arguments);
        // The folder is emptied each time, so its list of files has no use, and would end up in the jar.
        getFileSystemOperations().delete(spec -> spec.delete(new File(destination, ".written-by-tickweave")));
    }
}
