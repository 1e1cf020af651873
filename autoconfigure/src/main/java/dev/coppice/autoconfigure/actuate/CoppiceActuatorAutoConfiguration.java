package dev.coppice.autoconfigure.actuate;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.coverage.Coverage;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.snapshot.Summary;
import dev.coppice.spi.EndpointSection;
import dev.coppice.spi.Extensions;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds {@code /actuator/runtime} and a health indicator. Their exposure follows Boot's rules. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnIntegration("actuator")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceActuatorAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Endpoints {

        @Bean
        @ConditionalOnMissingBean(name = "runtimeEndpoint")
        @ConditionalOnAvailableEndpoint
        RuntimeEndpoint runtimeEndpoint(TaskRuntime runtime, ObjectProvider<EndpointSection> sections) {
            return new RuntimeEndpoint(runtime, sections);
        }

        @Bean
        EndpointSection coppiceCoverageDetails(ObjectProvider<Coverage> coverage) {
            return new EndpointSection(
                    "coverage", () -> coverage.stream().flatMap(report -> report.items().stream()).toList());
        }

        @Bean
        @ConditionalOnBean(RuntimeEndpoint.class)
        @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
        RuntimeWebExtension runtimeEndpointWebExtension(RuntimeEndpoint endpoint) {
            return new RuntimeWebExtension(endpoint);
        }

        @Bean
        @ConditionalOnBean(RuntimeEndpoint.class)
        @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.JMX)
        RuntimeJmxExtension runtimeEndpointJmxExtension(RuntimeEndpoint endpoint) {
            return new RuntimeJmxExtension(endpoint);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
    static class HealthConfiguration {

        /** Always up: restarting a busy instance makes things worse. */
        @Bean
        @ConditionalOnMissingBean(name = "coppiceHealthIndicator")
        @ConditionalOnEnabledHealthIndicator("coppice")
        HealthIndicator coppiceHealthIndicator(TaskRuntime runtime) {
            return () -> {
                Summary summary = Extensions.of(runtime).diagnostics().summary();
                return Health.up()
                        .withDetail("state", summary.state().name())
                        .withDetail("saturation", JsonView.of(summary.saturation()))
                        .withDetail("findings", JsonView.of(summary.findings()))
                        .build();
            };
        }
    }
}
