package dev.coppice.autoconfigure;

import dev.coppice.autoconfigure.coverage.Coverage;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.IntegrationSwitches;
import dev.coppice.snapshot.Incident;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.TaskDump;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/** What a native image must know of the settings and the endpoint, both of which are read by reflection. */
final class CoppiceHints implements RuntimeHintsRegistrar {

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(),
                CoppiceProperties.class, IntegrationSwitches.class, RuntimeSnapshot.class, TaskDump.class,
                TaskDump.Stack.class, Incident.class, Coverage.Item.class);
        for (String view : List.of("Admission", "Brief")) {
            hints.reflection().registerTypeIfPresent(loader,
                    "dev.coppice.autoconfigure.actuate.RuntimeEndpoint$" + view, MemberCategory.INVOKE_PUBLIC_METHODS);
        }
        hints.resources().registerPattern("dev/coppice/autoconfigure/actuate/console/*");
    }
}
