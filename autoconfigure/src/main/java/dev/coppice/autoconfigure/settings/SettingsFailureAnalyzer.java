package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.InvalidSettingException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Turns a setting that cannot work into one description and one action. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class SettingsFailureAnalyzer implements FailureAnalyzer {

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        return NestedExceptionUtils.getMostSpecificCause(failure) instanceof InvalidSettingException cause
                ? new FailureAnalysis(cause.problem(), cause.remedy(), cause) : null;
    }
}
