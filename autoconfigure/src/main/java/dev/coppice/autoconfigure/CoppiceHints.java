package dev.coppice.autoconfigure;

import dev.coppice.autoconfigure.coverage.Coverage;
import dev.coppice.autoconfigure.settings.LimitProperties;
import dev.coppice.autoconfigure.settings.PathProperties;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.TaskDump;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.boot.context.properties.bind.BindableRuntimeHintsRegistrar;

/** What a native image must know of the settings and the endpoint, both of which are read by reflection. */
final class CoppiceHints implements RuntimeHintsRegistrar {

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        BindableRuntimeHintsRegistrar.forTypes(LimitProperties.class, PathProperties.class).registerHints(hints);
        new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(),
                RuntimeSnapshot.class, TaskDump.class, TaskDump.Stack.class, Coverage.Item.class);
        hints.reflection().registerTypeIfPresent(
                loader, "dev.coppice.autoconfigure.actuate.RuntimeEndpoint$Door", MemberCategory.INVOKE_PUBLIC_METHODS);
        hints.resources().registerPattern("dev/coppice/autoconfigure/actuate/console/*");
        new IntegrationHints().registerHints(hints, loader);
    }
}
