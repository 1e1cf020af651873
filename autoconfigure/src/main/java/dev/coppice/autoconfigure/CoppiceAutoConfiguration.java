package dev.coppice.autoconfigure;

import dev.coppice.ContextPropagator;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.coverage.Coverage;
import dev.coppice.autoconfigure.settings.Conflicts;
import dev.coppice.autoconfigure.settings.Settings;
import dev.coppice.autoconfigure.settings.SettingsBinder;
import dev.coppice.spring.TaskRuntimeCustomizer;
import java.util.concurrent.ExecutorService;
import org.springframework.aot.AotDetector;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;

/** The {@link TaskRuntime} and its executors. Each integration has an auto-configuration of its own. */
@AutoConfiguration
@ImportRuntimeHints(CoppiceHints.class)
public final class CoppiceAutoConfiguration {

    @Bean
    Settings coppiceSettings(Environment environment) {
        Settings settings = SettingsBinder.bind(environment);
        Conflicts.check(settings, environment);
        return settings;
    }

    @Bean
    @ConditionalOnMissingBean
    TaskRuntime taskRuntime(
            Settings settings,
            ObjectProvider<ContextPropagator> propagators,
            ObjectProvider<TaskRuntimeCustomizer> customizers,
            ObjectProvider<LimitDecorators> decorators,
            ConfigurableListableBeanFactory beans,
            Environment environment) {
        boolean joinsAFleet = beans.containsBeanDefinition("coppiceFleet");
        if (!joinsAFleet && AotDetector.useGeneratedArtifacts()) {
            Conflicts.checkBuiltWithoutAFleet(settings, environment);
        }
        return RuntimeFactory.create(settings, propagators.orderedStream().toList(),
                customizers.orderedStream().toList(), decorators, joinsAFleet);
    }

    @Bean
    Coverage coppiceCoverage(ConfigurableApplicationContext context, Settings settings) {
        return new Coverage(context, settings);
    }

    // No executor is a default candidate, or Boot would take it for the application's own. The runtime stops them.

    @Bean(defaultCandidate = false, destroyMethod = "")
    @ConditionalOnMissingBean(name = "coppiceExecutor")
    @ConditionalOnSingleCandidate(TaskRuntime.class)
    ExecutorService coppiceExecutor(TaskRuntime runtime) {
        return runtime.newExecutor();
    }

    @Bean(defaultCandidate = false, destroyMethod = "")
    @ConditionalOnMissingBean(name = "coppiceBlockingExecutor")
    @ConditionalOnSingleCandidate(TaskRuntime.class)
    ExecutorService coppiceBlockingExecutor(TaskRuntime runtime) {
        return runtime.newBlockingExecutor();
    }

    @Bean(defaultCandidate = false, destroyMethod = "")
    @ConditionalOnMissingBean(name = "coppiceComputeExecutor")
    @ConditionalOnSingleCandidate(TaskRuntime.class)
    ExecutorService coppiceComputeExecutor(TaskRuntime runtime) {
        return runtime.newComputeExecutor();
    }
}
