package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.CancellationToken;
import dev.coppice.DeadlineExceededException;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.channel.Channel;
import dev.coppice.channel.Overflow;
import dev.coppice.channel.Select;
import dev.coppice.channel.Sender;
import dev.coppice.channel.Watch;
import dev.coppice.test.CoppiceExtension;
import dev.coppice.test.ManualClock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs the examples that the docs quote. */
class ExamplesTest {

    @RegisterExtension
    static final CoppiceExtension COPPICE = new CoppiceExtension(runtime -> runtime.limit("inventory", 2));

    @Test
    void reportGivesUpAfterAnHour(TaskRuntime runtime, ManualClock clock) {
        Task<?> report = runtime.root("report").timeout(Duration.ofHours(1))
                .spawn(() -> Tasks.sleep(Duration.ofDays(1)));

        clock.advance(Duration.ofMinutes(59));
        assertThat(report.isDone()).isFalse();

        clock.advance(Duration.ofMinutes(1));
        assertThatThrownBy(report::join).isInstanceOf(DeadlineExceededException.class);
    }

    @Test
    void theReplacementOfATimeLimiterStopsItsWork(TaskRuntime runtime, ManualClock clock) {
        CompletableFuture<String> reservation = reserve(runtime, new SlowStock(), 7);
        clock.advance(Duration.ofSeconds(1));

        assertThatThrownBy(reservation::join).hasCauseInstanceOf(DeadlineExceededException.class);
        assertThat(runtime.snapshot().limits().get("inventory").inUse()).isZero();
    }

    private static CompletableFuture<String> reserve(TaskRuntime runtime, SlowStock stock, int order) {
        return runtime.root("reserve").timeout(Duration.ofSeconds(1))
                .spawn(() -> runtime.limit("inventory").call(() -> stock.reserve(order))).toCompletableFuture();
    }

    @Test
    void hookEndsAProcess(TaskRuntime runtime) {
        Task<String> output = runtime.root("cat").timeout(Duration.ofMillis(200)).spawnBlocking(() -> run("cat"));

        assertThatThrownBy(output::join).isInstanceOf(DeadlineExceededException.class);
        assertThat(runtime.root("echo").spawnBlocking(() -> run("echo", "hello")).join()).isEqualTo("hello\n");
    }

    private static String run(String... command) throws IOException {
        Process process = new ProcessBuilder(command).start();
        return Tasks.onCancel(process::destroyForcibly, () -> process.inputReader().readAllAsString());
    }

    @Test
    void shieldRecordsAChargeThatOutlastsTheDeadline(TaskRuntime runtime, ManualClock clock) {
        JdbcTemplate jdbc = new JdbcTemplate(DataSourceBuilder.create().type(org.h2.jdbcx.JdbcDataSource.class)
                .url("jdbc:h2:mem:payments;DB_CLOSE_DELAY=-1").build());
        TransactionTemplate transactions = new TransactionTemplate(new JdbcTransactionManager(jdbc.getDataSource()));
        jdbc.execute("create table paid (id int, receipt varchar)");
        SlowPayments payments = new SlowPayments();
        int order = 7;

        Task<?> request = runtime.root("pay").timeout(Duration.ofSeconds(1)).spawn(() -> {
            Tasks.checkpoint(); // The last chance to give up.
            Tasks.shield(Duration.ofSeconds(3), () -> {
                String receipt = payments.charge(order);
                transactions.executeWithoutResult(_ -> jdbc.update("insert into paid values (?, ?)", order, receipt));
            });
        });
        clock.advance(Duration.ofSeconds(2));
        request.joinOr(null);

        assertThat(jdbc.queryForList("select receipt from paid", String.class)).containsExactly("receipt 7");
    }

    @Test
    void drainWakesAConsumer(TaskRuntime runtime) {
        Consumer consumer = new Consumer();
        runtime.supervise("consumer", stop -> {
            try (var _ = stop.onCancel(consumer::wakeUp)) {
                while (!stop.isCancelled()) {
                    consumer.poll();
                }
            }
        });
        consumer.polling.join();

        assertThat(runtime.shutdown(Duration.ofSeconds(25)).isClean()).isTrue();
    }

    @Test
    void batchGoesOnAfterAFailure(TaskRuntime runtime) {
        List<Integer> products = IntStream.rangeClosed(1, 25).boxed().toList();
        List<Integer> failed = new ArrayList<>();

        runtime.batch(runtime.limit("inventory"))
                .maxConcurrency(4)
                .waitForPermits()
                .forEach(products, product -> reindex(product), (product, failure) -> failed.add(product));

        assertThat(failed).containsExactlyInAnyOrder(10, 20);
    }

    private static void reindex(int product) throws IOException {
        if (product % 10 == 0) {
            throw new IOException("The index refused " + product);
        }
    }

    @Test
    void channelCarriesEveryLine(TaskRuntime runtime) {
        List<String> input = IntStream.range(0, 500).mapToObj(Integer::toString).toList();
        List<String> store = new ArrayList<>();

        Channel<String> lines = runtime.channel("lines", 64, Overflow.WAIT);
        Sender<String> sender = lines.sender();
        runtime.runScope("import", scope -> {
            scope.spawn("read", () -> {
                try (sender) {
                    input.forEach(sender::send);
                }
            });
            for (List<String> batch = lines.receiveBatch(50); !batch.isEmpty(); batch = lines.receiveBatch(50)) {
                store.addAll(batch);
            }
        });

        assertThat(store).isEqualTo(input);
    }

    @Test
    void watchWaitsForACondition(TaskRuntime runtime) {
        Watch<Integer> replicas = Watch.of(0);
        Task<Optional<Integer>> quorum = runtime.spawnRoot("quorum", () -> replicas.awaitValue(count -> count >= 2));
        replicas.set(3);

        assertThat(quorum.join()).hasValue(3);
    }

    @Test
    void biasedSelectPrefersItsFirstBranch() {
        CancellationToken stop = CancellationToken.create();
        Channel<String> jobs = Channel.bounded(2);
        List.of("first", "second").forEach(jobs.sender()::send);

        Select<String> next = Select.<String>biased()
                .onCancelled(stop, () -> "stopped")
                .onReceive(jobs, job -> job.orElse("ended"))
                .onTimeout(Duration.ofSeconds(30), () -> "idle");
        String event = next.await();
        stop.cancel();

        assertThat(List.of(event, next.await())).containsExactly("first", "stopped");
    }

    private static final class SlowPayments {
        String charge(int order) {
            Tasks.sleep(Duration.ofSeconds(2));
            return "receipt " + order;
        }
    }

    private static final class SlowStock {
        String reserve(int order) {
            Tasks.sleep(Duration.ofDays(1));
            return "reserved " + order;
        }
    }

    private static final class Consumer {
        final CompletableFuture<Void> polling = new CompletableFuture<>();
        private final Semaphore wakeUps = new Semaphore(0);

        void poll() throws InterruptedException {
            polling.complete(null);
            wakeUps.acquire();
        }

        void wakeUp() {
            wakeUps.release();
        }
    }
}
