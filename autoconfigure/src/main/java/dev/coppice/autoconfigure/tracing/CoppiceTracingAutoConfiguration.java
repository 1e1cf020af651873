package dev.coppice.autoconfigure.tracing;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.support.Runtimes;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Puts tasks and their waits into the application's traces. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnIntegration("tracing")
@ConditionalOnClass(value = ObservationRegistry.class, name = "io.micrometer.tracing.Tracer")
public final class CoppiceTracingAutoConfiguration {

    @Bean
    SmartInitializingSingleton coppiceTaskObservations(
            ObjectProvider<TaskRuntime> runtimes, ObjectProvider<ObservationRegistry> registries) {
        return () -> registries.ifUnique(registry -> Runtimes.forEach(runtimes, runtime -> {
            TaskObservations observations = new TaskObservations(registry);
            runtime.wrapTasks(observations);
            runtime.addListener(observations);
        }));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterFilter.class)
    static class Meters {

        /** Micrometer makes meters of each observation and event. The runtime's own meters have those figures. */
        @Bean
        MeterFilter coppiceObservationMeterFilter() {
            return MeterFilter.deny(meter -> TaskObservations.gaveRiseTo(meter.getName()));
        }
    }
}
