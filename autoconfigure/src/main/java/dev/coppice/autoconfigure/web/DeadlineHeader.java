package dev.coppice.autoconfigure.web;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.internal.InvalidSettingException;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.util.Nanos;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** The header in which services tell each other how many milliseconds are left. */
record DeadlineHeader(CoppiceProperties.DeadlineHeader settings) {

    private static final Pattern MILLIS = Pattern.compile("[0-9]{1,12}");

    DeadlineHeader {
        if (!settings.name().matches("[A-Za-z0-9_-]+")) {
            throw new InvalidSettingException("coppice.web.deadline-header.name is '" + settings.name() + "'.",
                    "Set it to a header name of letters, digits and dashes.");
        }
    }

    /** The nanoseconds that a value allows. A missing or malformed one sets no bound. */
    static long parse(@Nullable String value) {
        return value != null && MILLIS.matcher(value.strip()).matches()
                ? TimeUnit.MILLISECONDS.toNanos(Long.parseLong(value.strip())) : Nanos.FOREVER;
    }

    void write(HttpHeaders headers) {
        long left = Math.min(ThreadState.current().remaining(), parse(headers.getFirst(settings.name())));
        if (left != Nanos.FOREVER) {
            headers.set(settings.name(), Long.toString(TimeUnit.NANOSECONDS.toMillis(left)));
        }
    }
}
