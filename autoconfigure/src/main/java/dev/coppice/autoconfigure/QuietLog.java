package dev.coppice.autoconfigure;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Logs at most one warning a second, so that logging does not add to an overload, and says how many it left out. */
public final class QuietLog {

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final Log log;
    private final AtomicLong lastLine = new AtomicLong(System.nanoTime() - SECOND);
    private final LongAdder omitted = new LongAdder();

    public QuietLog(String category) {
        this.log = LogFactory.getLog(category);
    }

    public void warn(Supplier<@Nullable String> message, @Nullable Throwable cause) {
        long last = lastLine.get();
        long now = System.nanoTime();
        if (now - last < SECOND || !lastLine.compareAndSet(last, now)) {
            omitted.increment();
            return;
        }
        long others = omitted.sumThenReset();
        log.warn(message.get() + (others == 0 ? "" : " (" + others + " more since the last line)"), cause);
    }
}
