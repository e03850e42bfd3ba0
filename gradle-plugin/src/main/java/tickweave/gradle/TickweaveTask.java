package tickweave.gradle;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.process.ExecOperations;
import org.gradle.process.ExecResult;
import org.gradle.work.DisableCachingByDefault;

/** A task that runs the {@code tickweave} program. */
@DisableCachingByDefault(because = "each subclass decides")
public abstract class TickweaveTask extends DefaultTask {
    /** The program. Its contents are an input, so a new version runs every task again. */
    @InputFile
    @PathSensitive(PathSensitivity.NONE)
    public abstract RegularFileProperty getBinary();

    /** Gradle's service for starting programs. */
    @Inject
    protected abstract ExecOperations getExecOperations();

    /** Runs the program, and makes its diagnostics the build's failure message. */
    void run(List<String> arguments) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        ExecResult result = getExecOperations().exec(spec -> {
            spec.args(arguments).executable(getBinary().get().getAsFile());
            spec.setStandardOutput(output).setErrorOutput(errors).setIgnoreExitValue(true);
        });
        getLogger().info(output.toString(StandardCharsets.UTF_8));
        String diagnostics = errors.toString(StandardCharsets.UTF_8).strip();
        if (result.getExitValue() != 0) {
            throw new GradleException("tickweave " + arguments.get(0) + " failed:\n" + diagnostics);
        }
        if (!diagnostics.isEmpty()) {
            getLogger().warn(diagnostics);
        }
    }
}
