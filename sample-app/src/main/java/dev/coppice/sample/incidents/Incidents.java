package dev.coppice.sample.incidents;

import static java.util.Objects.requireNonNull;

import dev.coppice.CheckedConsumer;
import dev.coppice.Interval;
import dev.coppice.RestartPolicy;
import dev.coppice.RootScope;
import dev.coppice.Scope;
import dev.coppice.Task;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskBuilder;
import dev.coppice.TaskRuntime;
import dev.coppice.TaskSet;
import dev.coppice.Tasks;
import dev.coppice.channel.Channel;
import dev.coppice.channel.Overflow;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.PoolSnapshot;
import dev.coppice.spi.Caller;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.stereotype.Component;
import org.springframework.web.client.HttpServerErrorException;

/** For each finding, a root task that provokes it for {@code sample.incident-length}. */
@Component
class Incidents {
    /** The others take a Redis that is down, or full. */
    static final Set<Finding.Type> TYPES =
            EnumSet.complementOf(EnumSet.of(Finding.Type.FLEET_UNREACHABLE, Finding.Type.FLEET_KEY_EVICTED));

    private static final Duration MOMENT = Duration.ofMillis(50);
    private static final int CROWD = 20;

    private final TaskRuntime runtime;
    private final OwnRoutes routes;
    private final Deadlines deadlines;
    private final Transactions transactions;
    private final Reports reports;
    private final Chores chores;
    private final CircuitBreaker breaker;
    private final MessageListenerContainer orders;
    private final Duration length;

    Incidents(
            TaskRuntime runtime, OwnRoutes routes, Deadlines deadlines, Transactions transactions, Reports reports,
            Chores chores, CircuitBreakerRegistry breakers, MessageListenerContainer orders,
            @Value("${sample.incident-length}") Duration length) {
        this.runtime = runtime;
        this.routes = routes;
        this.deadlines = deadlines;
        this.transactions = transactions;
        this.reports = reports;
        this.chores = chores;
        this.breaker = breakers.circuitBreaker("incident");
        this.orders = orders;
        this.length = length;
    }

    void provoke(Finding.Type type) {
        CheckedConsumer<Scope, Exception> mistake = switch (type) {
            case STALLED_WORKER -> _ -> computeOnAWorker();
            case PROCESS_PAUSE -> scope -> scope.task("hoarder").spawnCompute(() -> hoardAndCollect());
            case SATURATED_POOL -> this::floodThePool;
            case SATURATED_LIMIT -> scope -> crowd(scope, () -> runtime.limit("incident").call(this::linger));
            case SATURATED_ADMISSION -> scope -> crowd(scope, () -> routes.get("/incidents/stuck-request"));
            case FULL_CHANNEL -> _ -> fillAChannel();
            case IGNORED_CANCELLATION -> scope -> timeOutADeafTask(scope.task("deaf"));
            case ABANDONED_TASKS -> scope -> timeOutADeafTask(scope.task("deaf").abandonOnCancel());
            case TASK_GROWTH -> this::spawnFasterThanTasksEnd;
            case SERVICE_OUT_OF_RESTARTS -> _ -> crashAService();
            case NESTED_CONNECTION_WAIT -> _ -> transactions.fanOutWithAConnection(length);
            case OVERLOADED_GATE -> scope -> deadlines.askFasterThanALimitServes(scope, false);
            case SLOW_CONSUMER -> _ -> consumeSlowly();
            case TIMEOUTS -> deadlines::callASlowService;
            case DEADLINES_AT_GATE -> deadlines::crowdALimit;
            case SHEDDING -> scope -> deadlines.askFasterThanALimitServes(scope, true);
            case OPEN_CIRCUIT_BREAKER -> _ -> failUntilTheBreakerOpens();
            case NESTED_ASYNC_WAIT -> _ -> fillTheExecutorWithParents();
            case STARVED_SCHEDULE -> _ -> chores.requestExport(this::linger);
            case SHIELD_IN_TRANSACTION -> _ -> transactions.shieldAWrite();
            case CUT_AFTER_EFFECT -> _ -> cancelHalfWay();
            case RETRY_STORM -> _ -> retryWithoutAPause();
            case FAILING_DEPENDENCY -> _ -> deadlines.callAFailingService();
            case SLOW_DEPENDENCY -> deadlines::callAServiceThatSlowsDown;
            case FLEET_UNREACHABLE -> throw new IllegalArgumentException("For that, stop Redis.");
            case FLEET_KEY_EVICTED -> throw new IllegalArgumentException("For that, keep deleting the limit's key.");
        };
        runtime.spawnRoot("incident", () -> runtime.runScope(type.name().toLowerCase(Locale.ROOT), mistake));
    }

    /** As an operator might, who cancels a request that hangs after its commit. */
    private void cancelHalfWay() {
        RootScope order = runtime.rootScope("incident", "order").allOrNothing();
        try {
            order.run(_ -> {
                requireNonNull(Caller.current()).noteEffect("a commit");
                order.cancel();
                Tasks.checkpoint();
            });
        } catch (TaskAbortedException halfDone) {
            // That is the finding.
        }
    }

    private void retryWithoutAPause() {
        RetryTemplate retries = new RetryTemplate(RetryPolicy.builder().maxRetries(60).delay(Duration.ZERO).build());
        try {
            retries.invoke(() -> routes.get("/incidents/unavailable"));
        } catch (HttpServerErrorException stillUnavailable) {
            // That is the finding.
        }
    }

    /** Waits as a library might that cannot be interrupted. */
    boolean ignoreEverything() {
        return new CompletableFuture<Boolean>().completeOnTimeout(true, length.toNanos(), TimeUnit.NANOSECONDS).join();
    }

    private void timeOutADeafTask(TaskBuilder task) {
        task.timeout(MOMENT.multipliedBy(10)).optional().spawn(() -> ignoreEverything()).joinOr(false);
    }

    boolean linger() {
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

    private void crashAService() {
        runtime.supervise("crasher", new RestartPolicy(MOMENT, MOMENT, 2, Duration.ofMinutes(1)), _ -> {
            throw new IOException("The broker is unreachable.");
        }).joinOr(null);
        linger();
        runtime.supervise("crasher", _ -> {}); // A service that is started again is no longer a finding.
    }

    private void consumeSlowly() {
        orders.start();
        linger();
        orders.stop();
    }

    private void failUntilTheBreakerOpens() {
        while (breaker.tryAcquirePermission()) {
            breaker.onError(0, TimeUnit.SECONDS, new IOException("The service is unreachable."));
        }
        linger();
        breaker.reset();
    }

    private void fillTheExecutorWithParents() throws InterruptedException, ExecutionException {
        CountDownLatch places = new CountDownLatch(2);
        List<Future<String>> parents = List.of(reports.build(places), reports.build(places));
        linger();
        parents.forEach(parent -> parent.cancel(true));
    }
}
