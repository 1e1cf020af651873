package dev.coppice.autoconfigure;

import dev.coppice.ContextPropagator;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.coverage.Coverage;
import dev.coppice.autoconfigure.coverage.UnusedLimits;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.resilience4j.LimitDecorators;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.IntegrationSwitches;
import dev.coppice.autoconfigure.settings.SettingsBindHandler;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.autoconfigure.settings.Switches;
import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spring.TaskRuntimeCustomizer;
import java.util.concurrent.ExecutorService;
import org.springframework.aot.AotDetector;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.context.reactive.ConfigurableReactiveWebEnvironment;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** The {@link TaskRuntime} and its executors. Each integration has an auto-configuration of its own. */
@AutoConfiguration
@EnableConfigurationProperties({CoppiceProperties.class, IntegrationSwitches.class})
@ImportRuntimeHints(CoppiceHints.class)
public final class CoppiceAutoConfiguration {

    /** Boot asks for it before it binds any bean, which a post-processor can make it do very early. */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ConfigurationPropertiesBindHandlerAdvisor coppiceBindHandlerAdvisor(Environment environment) {
        return handler -> new SettingsBindHandler(handler, environment);
    }

    @Bean
    SheddingSwitch coppiceSheddingSwitch(CoppiceProperties properties, Environment environment) {
        boolean on = properties.web().shedding().enabled();
        if (on && environment instanceof ConfigurableReactiveWebEnvironment) {
            throw new InvalidSettingException(
                    "coppice.web.shedding.enabled is true, but this is a reactive application.",
                    "Remove it, or serve requests with Spring MVC on Tomcat or Jetty.");
        }
        return new SheddingSwitch(on, Switches.isTunable(environment));
    }

    @Bean
    Propagation coppicePropagation(CoppiceProperties properties) {
        return new Propagation(properties.propagation());
    }

    @Bean
    Downstreams coppiceDownstreams(SheddingSwitch shedding, Propagation propagation) {
        return new Downstreams(shedding, propagation, System::nanoTime);
    }

    @Bean
    @ConditionalOnMissingBean
    TaskRuntime taskRuntime(
            CoppiceProperties properties,
            IntegrationSwitches switches,
            ObjectProvider<ContextPropagator> propagators,
            ObjectProvider<TaskRuntimeCustomizer> customizers,
            ObjectProvider<LimitDecorators> decorators,
            ConfigurableListableBeanFactory beans) {
        boolean joinsAFleet = beans.containsBeanDefinition("coppiceFleet");
        if (!joinsAFleet && switches.fleet().enabled() && AotDetector.useGeneratedArtifacts()) {
            RuntimeFactory.checkBuiltWithoutAFleet(properties);
        }
        return RuntimeFactory.create(properties, propagators.orderedStream().toList(),
                customizers.orderedStream().toList(), decorators, joinsAFleet);
    }

    @Bean
    Coverage coppiceCoverage(ConfigurableApplicationContext context, CoppiceProperties properties) {
        return new Coverage(context, properties);
    }

    @Bean
    UnusedLimits coppiceUnusedLimits(ConfigurableApplicationContext context, CoppiceProperties properties) {
        return new UnusedLimits(context, properties);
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
