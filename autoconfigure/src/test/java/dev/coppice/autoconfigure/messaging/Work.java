package dev.coppice.autoconfigure.messaging;

import dev.coppice.Tasks;
import dev.coppice.autoconfigure.Support;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;

/** What the listeners of these tests do, and what they saw. */
class Work {
    /** A query that only a cancellation ends. */
    static final String SLOW = "slow";
    /** The same, in a listener that catches everything and sets its interrupt flag. */
    static final String SWALLOWED = "swallowed";

    final List<String> handled = new CopyOnWriteArrayList<>();
    final Set<String> paths = ConcurrentHashMap.newKeySet();
    final Set<Optional<Duration>> deadlines = ConcurrentHashMap.newKeySet();
    /** What the application's error handlers and recoverers were given. */
    final List<Throwable> errors = new CopyOnWriteArrayList<>();
    volatile boolean sawAnInterrupt;

    @Autowired
    JdbcTemplate jdbc;

    @Value("${healed:false}")
    boolean healed;

    void handle(String message) {
        sawAnInterrupt |= Thread.currentThread().isInterrupted();
        paths.add(Support.path());
        deadlines.add(Tasks.remaining());
        if (healed || !(message.equals(SLOW) || message.equals(SWALLOWED))) {
            handled.add(message);
            return;
        }
        try {
            jdbc.execute("select pg_sleep(30)");
        } catch (RuntimeException cancelled) {
            Thread.currentThread().interrupt();
            if (message.equals(SLOW)) {
                throw cancelled;
            }
        }
    }

    void fail(Throwable error) {
        sawAnInterrupt |= Thread.currentThread().isInterrupted();
        errors.add(error);
    }

    @EnableAutoConfiguration
    static class Application {}
}
