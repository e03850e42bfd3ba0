package tickweave.gradle;

import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.Optional;

/** The inputs that a rewrite at build time shares with one by the agent. */
public interface RewriteSettings {
    /** See {@link TickweaveExtension#getStrategy}. */
    @Input
    @Optional
    Property<String> getStrategy();

    /** See {@link TickweaveExtension#getExcludes}. */
    @Input
    ListProperty<String> getExcludes();

    /** See {@link TickweaveExtension#getArguments}. */
    @Input
    ListProperty<String> getArguments();
}
