package tickweave.gradle;

import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;

/** The {@code tickweave} block of a build script. */
public interface TickweaveExtension {
    /** The program. By default the Gradle property {@code tickweave.binary}, or else {@code tickweave} on PATH. */
    RegularFileProperty getBinary();

    /** The strategy's name, if not the program's default. */
    Property<String> getStrategy();

    /** The strategy for tests alone, such as {@code threads}. */
    Property<String> getTestStrategy();

    /** Globs for classes to leave as they are. */
    ListProperty<String> getExcludes();

    /** Further arguments for {@code tickweave rewrite}, such as {@code --infer}. */
    ListProperty<String> getArguments();
}
