package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.waitForever;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.internal.util.Log;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LoggingTest extends Contract {

    private final List<String> lines = new CopyOnWriteArrayList<>();
    private Log.Sink before;

    @BeforeEach
    void listen() {
        before = Log.use((_, message, _) -> lines.add(message));
    }

    @AfterEach
    void stopListening() {
        Log.use(before);
    }

    @Test
    void aFloodOfFailuresIsThinnedOutAndEachIsAccountedFor() {
        runtime.runScope("flood", scope -> IntStream.range(0, 5000)
                .forEach(_ -> scope.task("t").optional().spawn(() -> Support.<Integer>fail(boom))));
        eventually(() -> logged() + omitted() >= 5000);
        assertThat(omitted()).isGreaterThan(logged());
    }

    private long logged() {
        return lines.stream().filter("flood > t failed, and nobody joined it."::equals).count();
    }

    private long omitted() {
        return lines.stream().filter(line -> line.contains("more warnings were left out"))
                .mapToLong(line -> Long.parseLong(line.split(" ")[0])).sum();
    }

    @Test
    void aNameCannotForgeALine() {
        String name = "a\r\nERROR\u001b\u2028";
        String shown = "a\\u000d\\u000aERROR\\u001b\\u2028";
        runtime.runScope("s", scope -> {
            scope.task(name).optional().spawn(() -> Support.<Integer>fail(boom));
            assertThat(scope.spawn(name, () -> Thread.currentThread().getName()).join()).isEqualTo(shown);
        });
        eventually(() -> lines.contains("s > " + shown + " failed, and nobody joined it."));
        Task<Object> task = runtime.spawnRoot(name, () -> waitForever());
        task.cancel();
        assertThatThrownBy(task::join)
                .hasMessage(shown + " was cancelled because cancellation of '" + shown + "' was requested.");
    }
}
