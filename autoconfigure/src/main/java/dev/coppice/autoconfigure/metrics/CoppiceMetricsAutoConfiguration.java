package dev.coppice.autoconfigure.metrics;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;

/** Registers the runtime's meters with the application's registries. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnIntegration("metrics")
@ConditionalOnClass(MeterBinder.class)
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceMetricsAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "coppiceMeters")
    MeterBinder coppiceMeters(TaskRuntime runtime, Downstreams downstreams, CoppiceProperties properties) {
        return new RuntimeMeters(runtime, downstreams, properties.metrics().maxNames());
    }
}
