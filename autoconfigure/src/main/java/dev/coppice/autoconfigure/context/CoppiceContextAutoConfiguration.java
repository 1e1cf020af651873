package dev.coppice.autoconfigure.context;

import dev.coppice.ContextPropagator;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.support.Runtimes;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.Set;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ClassUtils;

/** Hands tasks copies of their spawner's context, through Micrometer and the application's decorators. */
@AutoConfiguration
@ConditionalOnIntegration("context")
@ConditionalOnClass(ContextSnapshotFactory.class)
public final class CoppiceContextAutoConfiguration {

    /** Accessors that would share a request or a mutable security context between threads. */
    private static final Set<Object> UNSAFE_TO_SHARE = Set.of(
            "org.springframework.web.context.request.RequestAttributesThreadLocalAccessor.KEY",
            "org.springframework.security.core.context.SecurityContext");

    /** It waits for the other beans, because a decorator may depend on the runtime. They nest as Boot's do. */
    @Bean
    SmartInitializingSingleton coppiceTaskDecorators(
            ObjectProvider<TaskRuntime> runtimes, ObjectProvider<TaskDecorator> decorators) {
        return () -> decorators.orderedStream().forEach(
                decorator -> Runtimes.forEach(runtimes, runtime -> runtime.decorateTasks(decorator::decorate)));
    }

    @Bean
    ContextPropagator coppiceContextPropagator() {
        ClassLoader loader = getClass().getClassLoader();
        ContextRegistry copies = new ContextRegistry().registerThreadLocalAccessor(new LocaleAccessor());
        if (ClassUtils.isPresent("org.slf4j.MDC", loader)) {
            copies.registerThreadLocalAccessor(new Slf4jThreadLocalAccessor());
        }
        if (ClassUtils.isPresent("org.springframework.security.core.context.SecurityContextHolder", loader)) {
            AuthenticationAccessor.addTo(copies);
        }
        // Clearing what the spawner lacks also clears what the task sets, before a pool thread's next job.
        ContextSnapshotFactory copied =
                ContextSnapshotFactory.builder().contextRegistry(copies).clearMissing(true).build();
        ContextSnapshotFactory registered =
                ContextSnapshotFactory.builder().captureKeyPredicate(key -> !UNSAFE_TO_SHARE.contains(key)).build();
        ContextPropagator ofCopies = () -> copied.captureAll()::setThreadLocals;
        return ofCopies.andThen(() -> registered.captureAll()::setThreadLocals);
    }
}
