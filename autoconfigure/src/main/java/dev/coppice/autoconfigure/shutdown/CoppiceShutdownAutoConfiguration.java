package dev.coppice.autoconfigure.shutdown;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.spi.Extensions;
import java.time.Duration;
import org.apache.catalina.core.StandardContext;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.autoconfigure.context.LifecycleProperties;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.context.support.DefaultLifecycleProcessor;
import org.springframework.core.env.Environment;

/** Gives the web server's drain and all Coppice work one budget. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class, before = LifecycleAutoConfiguration.class)
@ConditionalOnIntegration("shutdown")
@ConditionalOnSingleCandidate(value = TaskRuntime.class, search = SearchStrategy.CURRENT) // A parent's is not ours.
public final class CoppiceShutdownAutoConfiguration {

    @Bean
    MessageListeners coppiceListeners(ApplicationContext context) {
        return new MessageListeners(context);
    }

    @Bean
    @Lazy(false)
    ShutdownStarter coppiceShutdownStarter(
            TaskRuntime runtime, CoppiceProperties properties, ApplicationContext context, MessageListeners listeners) {
        ShutdownBudget budget = ShutdownBudget.of(properties, context.getEnvironment());
        return new ShutdownStarter(Extensions.of(runtime).shutdown(), budget, context, listeners);
    }

    @Bean
    Drain coppiceDrain(TaskRuntime runtime, MessageListeners listeners) {
        return new Drain(Extensions.of(runtime).shutdown(), listeners, Drain.AFTER_WEB_SERVER);
    }

    /** For the work that beans have started as they stopped. */
    @Bean
    Drain coppiceLastDrain(TaskRuntime runtime, MessageListeners listeners) {
        return new Drain(Extensions.of(runtime).shutdown(), listeners, Integer.MIN_VALUE);
    }

    @Bean(AbstractApplicationContext.LIFECYCLE_PROCESSOR_BEAN_NAME)
    @ConditionalOnMissingBean(
            name = AbstractApplicationContext.LIFECYCLE_PROCESSOR_BEAN_NAME, search = SearchStrategy.CURRENT)
    DefaultLifecycleProcessor coppiceLifecycleProcessor(
            TaskRuntime runtime, Environment environment, MessageListeners listeners) {
        DefaultLifecycleProcessor processor =
                new BudgetedLifecycleProcessor(Extensions.of(runtime).shutdown(), listeners);
        Duration perPhase =
                ShutdownBudget.perPhase(environment).orElse(new LifecycleProperties().getTimeoutPerShutdownPhase());
        processor.setTimeoutPerShutdownPhase(perPhase.toMillis());
        return processor;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({ConfigurableTomcatWebServerFactory.class, StandardContext.class})
    static class TomcatConfiguration {

        @Bean
        @ConditionalOnProperty(name = "server.shutdown", havingValue = "graceful", matchIfMissing = true)
        UnsentResponses coppiceUnsentResponses(TaskRuntime runtime) {
            return new UnsentResponses(Extensions.of(runtime).shutdown());
        }

        /** After the drain, Tomcat would wait again for a stuck request. An {@code unloadDelay} below 20 hangs. */
        @Bean
        WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> coppiceTomcatShutdownCustomizer(
                ObjectProvider<UnsentResponses> unsent) {
            return factory -> {
                unsent.ifAvailable(responses -> factory.addContextCustomizers(
                        context -> context.getPipeline().addValve(responses.newValve())));
                factory.addConnectorCustomizers(
                        connector -> connector.setProperty("executorTerminationTimeoutMillis", "0"));
                factory.addContextCustomizers(context -> ((StandardContext) context).setUnloadDelay(20));
            };
        }
    }
}
