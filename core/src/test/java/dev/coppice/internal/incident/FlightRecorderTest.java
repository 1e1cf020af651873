package dev.coppice.internal.incident;

import static dev.coppice.Support.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Contract;
import dev.coppice.Limit;
import dev.coppice.Task;
import dev.coppice.Tasks;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.RuntimeSettings;
import dev.coppice.test.ManualClock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Test;

class FlightRecorderTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.limit("recorded", 1, 1, HOUR);
        builder.set(RuntimeSettings.FINDING_WINDOW, ofSeconds(2));
    }

    @Test
    void longWaitsCancellationsAndFindingsAreEvents(ManualClock clock) {
        Map<String, RecordedEvent> first = new ConcurrentHashMap<>();
        try (RecordingStream recording = new RecordingStream()) {
            recording.onEvent(event -> {
                if (event.toString().contains("recorded")) {
                    first.putIfAbsent(event.getEventType().getName(), event);
                }
            });
            recording.startAsync();
            Limit limit = runtime.limit("recorded");
            Task<Void> holder = runtime.spawnRoot("holder", () -> limit.run(() -> Tasks.sleep(ofSeconds(3))));
            clock.awaitIdle();
            Task<Throwable> waiter = runtime.spawnRoot("recorded", () -> catchThrowable(() -> runtime.runScope(
                    "page", ofSeconds(2), scope -> scope.spawn("stock", () -> limit.run(() -> {})))));
            clock.awaitIdle();
            catchThrowable(() -> limit.run(() -> {}));
            clock.advance(ofSeconds(3));
            holder.join();
            waiter.join();
            eventually(() -> first.size() == 3);
        }

        RecordedEvent wait = first.get("dev.coppice.GateWait");
        assertThat(List.<Object>of(wait.getString("task"), wait.getDuration("waited"), wait.getString("outcome")))
                .containsExactly("recorded > page > stock", ofSeconds(2), "WITHDRAWN");
        RecordedEvent cut = first.get("dev.coppice.Cancellation");
        assertThat(List.<Object>of(cut.getString("task"), cut.getString("cause"), cut.getInt("nodes")))
                .containsExactly("recorded > page", "DEADLINE", 2);
        assertThat(first.get("dev.coppice.Finding").getString("type")).isEqualTo("SATURATED_LIMIT");
    }
}
