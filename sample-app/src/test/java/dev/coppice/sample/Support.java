package dev.coppice.sample;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** What the tests share. */
final class Support {
    private Support() {}

    /** Polls until {@code condition} holds. The limit only turns a hang into a failure. */
    static void eventually(Callable<Boolean> condition) {
        Awaitility.await().pollDelay(Duration.ZERO).pollInterval(ofMillis(20)).atMost(ofSeconds(90)).until(condition);
    }
}
