package dev.coppice.sample.incidents;

import dev.coppice.CancellationToken;
import dev.coppice.CheckedConsumer;
import dev.coppice.Interval;
import dev.coppice.OverloadedException;
import dev.coppice.RestartPolicy;
import dev.coppice.RootScope;
import dev.coppice.Scope;
import dev.coppice.Task;
import dev.coppice.TaskBuilder;
import dev.coppice.TaskRuntime;
import dev.coppice.TaskSet;
import dev.coppice.Tasks;
import dev.coppice.channel.Channel;
import dev.coppice.channel.Overflow;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.PoolSnapshot;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;
import org.springframework.web.server.ResponseStatusException;

/** For each finding, a root task that provokes it for {@code sample.incident-length}. */
@Component
class Incidents {
    private static final Duration MOMENT = Duration.ofMillis(50);
    private static final int CROWD = 20;

    private final TaskRuntime runtime;
    private final DataSource dataSource;
    private final RestClient client;
    private final Environment environment;
    private final Duration length;

    Incidents(TaskRuntime runtime, DataSource dataSource, RestClient.Builder clients, Environment environment) {
        this.runtime = runtime;
        this.dataSource = dataSource;
        this.client = clients.build();
        this.environment = environment;
        this.length = environment.getProperty("sample.incident-length", Duration.class, Duration.ofSeconds(6));
    }

    void provoke(Finding.Type type) {
        CheckedConsumer<Scope, Exception> mistake = switch (type) {
            case STALLED_WORKER -> _ -> computeOnAWorker();
            case PROCESS_PAUSE -> scope -> scope.task("hoarder").spawnCompute(() -> hoardAndCollect());
            case SATURATED_POOL -> this::floodThePool;
            case SATURATED_LIMIT -> scope -> crowd(scope, () -> runtime.limit("incident").call(this::linger));
            case SATURATED_ADMISSION -> scope -> crowd(scope, this::callTheNarrowRoute);
            case FULL_CHANNEL -> _ -> fillAChannel();
            case IGNORED_CANCELLATION -> scope -> timeOutADeafTask(scope.task("deaf"));
            case ABANDONED_TASKS -> scope -> timeOutADeafTask(scope.task("deaf").abandonOnCancel());
            case TASK_GROWTH -> this::spawnFasterThanTasksEnd;
            case SERVICE_OUT_OF_RESTARTS -> _ -> crashAService();
            case NESTED_CONNECTION_WAIT -> _ -> fanOutWithAConnection();
            case OVERLOADED_GATE -> this::askFasterThanALimitServes;
            case SLOW_CONSUMER ->
                    throw new ResponseStatusException(HttpStatus.NOT_IMPLEMENTED, "That takes a Kafka broker.");
        };
        runtime.spawnRoot("incident", () -> runtime.runScope(type.name().toLowerCase(Locale.ROOT), mistake));
    }

    /** Waits as a library might that cannot be interrupted. */
    boolean ignoreEverything() {
        return new CompletableFuture<Boolean>().completeOnTimeout(true, length.toNanos(), TimeUnit.NANOSECONDS).join();
    }

    private void timeOutADeafTask(TaskBuilder task) {
        task.timeout(MOMENT.multipliedBy(10)).optional().spawn(() -> ignoreEverything()).joinOr(false);
    }

    private boolean linger() {
        return runtime.shutdownToken().await(length);
    }

    private static void crowd(Scope scope, Callable<Boolean> each) {
        List<Task<Boolean>> members = new ArrayList<>();
        for (int member = 0; member < CROWD; member++) {
            members.add(scope.task("member").optional().spawn(each));
        }
        members.forEach(member -> member.joinOr(false));
    }

    private void computeOnAWorker() {
        for (long end = System.nanoTime() + length.toNanos(); System.nanoTime() < end; ) {
            Thread.onSpinWait();
        }
    }

    /** A collector has to walk a linked list on one thread, so a long one makes a long pause. */
    @SuppressWarnings("JdkObsolete")
    private void hoardAndCollect() {
        long pauses = runtime.snapshot().scheduler().pauses();
        long room = Runtime.getRuntime().maxMemory() / 64;
        List<Boolean> hoard = new LinkedList<>();
        while (hoard.size() < room) {
            hoard.add(true);
            if (hoard.size() % 2_000_000 == 0) {
                System.gc();
                Tasks.sleep(MOMENT);
                if (runtime.snapshot().scheduler().pauses() > pauses) {
                    break;
                }
            }
        }
    }

    private void floodThePool(Scope scope) {
        PoolSnapshot pool = runtime.snapshot().compute();
        List<Task<Boolean>> jobs = new ArrayList<>();
        for (int job = 0; job <= pool.maxThreads() + pool.queueCapacity(); job++) {
            jobs.add(scope.task("flood").optional().spawnCompute(() -> linger()));
        }
        linger();
        jobs.forEach(Task::cancel);
        jobs.forEach(job -> job.joinOr(false));
    }

    private boolean callTheNarrowRoute() {
        return client.get().uri("http://127.0.0.1:{port}/incidents/stuck-request",
                environment.getRequiredProperty("local.server.port")).retrieve().toBodilessEntity().hasBody();
    }

    private void fillAChannel() {
        try (Channel<String> channel = runtime.channel("unread", 1, Overflow.WAIT)) {
            channel.sender().send("fits");
            channel.sender().send("does not fit", length);
            channel.receive();
        }
    }

    private void spawnFasterThanTasksEnd(Scope scope) {
        try (TaskSet<Boolean> pile = scope.taskSet()) {
            Interval often = runtime.interval(length.dividedBy(600));
            for (int task = 0; task < 600; task++) {
                often.tick();
                pile.spawn("forgotten", () -> runtime.shutdownToken().await(Duration.ofHours(1)));
            }
        }
    }

    /** It lasts for at least six seconds, because a gate that has only just come into use is given time. */
    private void askFasterThanALimitServes(Scope scope) {
        Interval often = runtime.interval(Duration.ofMillis(10));
        for (long call = Math.max(600, length.toMillis() / 10); call > 0; call--) {
            often.tick();
            scope.task("caller").spawn(() -> {
                try {
                    runtime.rootScope(RootScope.REQUEST, "impatient")
                            .run(_ -> runtime.limit("slow").run(() -> Tasks.sleep(MOMENT)));
                } catch (OverloadedException expected) {
                    // That is how the surplus ends.
                }
            });
        }
    }

    private void crashAService() {
        runtime.supervise("crasher", new RestartPolicy(MOMENT, MOMENT, 2, Duration.ofMinutes(1)), _ -> {
            throw new IOException("The broker is unreachable.");
        }).joinOr(null);
        linger();
        runtime.supervise("crasher", _ -> {}); // A service that is started again is no longer a finding.
    }

    private void fanOutWithAConnection() throws SQLException {
        try (Connection _ = dataSource.getConnection()) {
            runtime.runScope("transaction", scope -> {
                CancellationToken over = CancellationToken.create();
                for (int child = 0; child < CROWD; child++) {
                    scope.spawn("query", () -> holdAConnectionUntil(over));
                }
                linger();
                over.cancel();
            });
        }
    }

    private void holdAConnectionUntil(CancellationToken over) throws SQLException {
        try (Connection _ = dataSource.getConnection()) {
            over.await();
        }
    }
}
