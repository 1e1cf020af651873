package dev.coppice.autoconfigure.metrics;

import static dev.coppice.internal.InvalidSettingException.checkRange;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.Settings;
import dev.coppice.internal.Engine;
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
    MeterBinder coppiceMeters(TaskRuntime runtime, Settings settings) {
        int maxNames = settings.properties().metrics().maxNames();
        return new RuntimeMeters(
                Engine.of(runtime), checkRange("coppice.metrics.max-names", maxNames, 0, 10_000));
    }
}
