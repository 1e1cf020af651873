package dev.coppice.autoconfigure.context;

import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.context.i18n.TimeZoneAwareLocaleContext;

/** Gives a task its spawner's locale and time zone. Spring's own context reads them from the request, on each use. */
final class LocaleAccessor implements ThreadLocalAccessor<LocaleContext> {

    @Override
    public Object key() {
        return LocaleContext.class;
    }

    @Override
    public @Nullable LocaleContext getValue() {
        LocaleContext live = LocaleContextHolder.getLocaleContext();
        return live == null ? null : new SimpleTimeZoneAwareLocaleContext(
                live.getLocale(), live instanceof TimeZoneAwareLocaleContext zoned ? zoned.getTimeZone() : null);
    }

    @Override
    public void setValue(LocaleContext context) {
        LocaleContextHolder.setLocaleContext(context);
    }

    @Override
    public void setValue() {
        LocaleContextHolder.resetLocaleContext();
    }
}
