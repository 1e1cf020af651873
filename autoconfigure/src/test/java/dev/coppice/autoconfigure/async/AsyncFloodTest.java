package dev.coppice.autoconfigure.async;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.autoconfigure.App;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Needs a JVM of its own, for the small heap. */
class AsyncFloodTest {
    @Test
    void threeHundredThousandCallsLeaveASmallServiceAnswering() throws Exception {
        Process process = new ProcessBuilder(ProcessHandle.current().info().command().orElseThrow(), "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError", "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-cp", System.getProperty("java.class.path"), getClass().getName()).redirectErrorStream(true).start();
        process.onExit().orTimeout(110, TimeUnit.SECONDS).exceptionally(_ -> process.destroyForcibly());
        assertThat(process.inputReader().readAllAsString()).containsPattern("refused 27\\d{4}, then health 200");
    }

    public static void main(String[] args) {
        try (App app = App.start(Holder.class)) {
            CountDownLatch release = new CountDownLatch(1);
            Holder holder = app.bean(Holder.class);
            long refused = IntStream.range(0, 300_000)
                    .mapToObj(_ -> catchThrowable(() -> holder.hold(new byte[1024], release)))
                    .filter(RejectedExecutionException.class::isInstance).count();
            System.out.println("refused " + refused + ", then health " + app.get("/actuator/health").statusCode());
            release.countDown();
        }
    }

    @EnableAsync
    static class Holder {
        @Async
        public void hold(byte[] payload, CountDownLatch release) throws InterruptedException {
            release.await();
            java.lang.ref.Reference.reachabilityFence(payload);
        }
    }
}
