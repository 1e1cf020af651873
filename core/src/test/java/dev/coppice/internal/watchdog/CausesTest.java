package dev.coppice.internal.watchdog;

import static dev.coppice.Support.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.coppice.Limit;
import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.internal.Engine;
import dev.coppice.internal.overload.AdmissionControl;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.TaskDump;
import dev.coppice.spi.Caller;
import dev.coppice.spi.ConnectionGate;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.Gate;
import dev.coppice.spi.Leaf;
import dev.coppice.spi.Permit;
import dev.coppice.test.CoppiceExtension;
import dev.coppice.test.ManualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs traffic on the manual clock, samples it each second, and reads the findings as an operator would. */
class CausesTest {

    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration USUAL = ofMillis(50);
    private static final Duration DEADLINE = ofSeconds(2);

    @RegisterExtension
    final CoppiceExtension coppice = new CoppiceExtension(builder ->
            builder.limit("stock", 2, 20, HOUR).limit("narrow", 2, 0, HOUR)).withManualClock();

    private final List<Task<?>> requests = new ArrayList<>();
    private volatile Duration latency = USUAL;
    private TaskRuntime runtime;
    private volatile BooleanSupplier locked = () -> false;
    private ManualClock clock;
    private Sampler sampler;
    private Diagnosis diagnosis;
    private ConnectionGate pool;

    @BeforeEach
    void watch(TaskRuntime supplied, ManualClock manual) {
        runtime = supplied;
        clock = manual;
        Engine engine = Engine.of(runtime);
        TreeContext context = engine.context();
        WatchSettings settings = new WatchSettings(0, 0, ofSeconds(10).toNanos(), context.timers()::now);
        pool = Extensions.of(runtime).addConnectionGate("dataSource", false);
        sampler = new Sampler(context, settings, engine::bounds);
        diagnosis = new Diagnosis(context, new AdmissionControl(context), settings, sampler,
                new Stalls(context.background()), () -> null, engine::bounds);
    }

    @AfterEach
    void endRequests() {
        requests.forEach(Task::cancel);
        eventually(() -> requests.stream().allMatch(Task::isDone));
    }

    /** Sends requests for some seconds, and returns the findings at the end of each. */
    private List<List<Finding>> send(int perSecond, int seconds, Duration timeout, Runnable handler) {
        List<List<Finding>> seen = new ArrayList<>();
        for (int second = 0; second < seconds; second++) {
            for (int step = 0; step < 10; step++) {
                for (int sent = perSecond * step / 10; sent < perSecond * (step + 1) / 10; sent++) {
                    requests.add(runtime.spawnRoot("server", () -> catchThrowable(() ->
                            runtime.rootScope("request", "GET /page").timeout(timeout).run(_ -> handler.run()))));
                }
                clock.advance(ofMillis(100));
            }
            sampler.sampleIfDue();
            seen.add(diagnosis.findings(sampler.history.profiles(), List.of()));
        }
        return seen;
    }

    private void call(String kind, String subject) {
        catchThrowable(() -> Caller.current().call(new Call(kind, subject), () -> {
            CountDownLatch answer = new CountDownLatch(1);
            Duration time = locked.getAsBoolean() ? HOUR : latency;
            try (var _ = Extensions.of(runtime).scheduler().schedule(time, answer::countDown)) {
                answer.await();
            }
            return true;
        }));
        Tasks.checkpoint();
    }

    private void query() {
        Permit permit = pool.tryEnter(2) instanceof Permit free ? free : pool.enter(HOUR);
        try {
            Tasks.checkpoint();
            call("sql", null);
        } finally {
            permit.release(Permit.Outcome.SUCCEEDED);
        }
    }

    private void callStock() {
        runtime.limit("stock").run(() -> call("http", "stock:8080"));
    }

    private static List<String> outline(List<Finding> findings) {
        return findings.stream().map(each -> each.type() + " " + each.subject()
                + (each.causedBy() == null ? "" : " < " + each.causedBy().type())).toList();
    }

    /** Behind the queue, each query gets its connection just before its deadline, and so holds it only briefly. */
    @Test
    void aLockedTableIsTheCauseAndNoLargerPoolIsEverAdvised() {
        assertThat(send(10, 3, DEADLINE, this::query)).allMatch(List::isEmpty);
        latency = HOUR;
        List<List<Finding>> seen = send(30, 16, DEADLINE, this::query);

        assertThat(seen.subList(2, 16)).allSatisfy(findings -> {
            assertThat(findings.getFirst().id()).isEqualTo(new Finding.Id(Finding.Type.SLOW_DEPENDENCY, "dataSource"));
            assertThat(findings.getFirst().evidence()).contains("the usual hold is 50 ms");
            assertThat(findings.stream().skip(1)).isNotEmpty().allMatch(each -> each.causedBy() != null);
        });
        assertThat(seen.get(2).getFirst().evidence()).contains("2 of GET /page, waiting for sql");
        assertThat(seen.toString()).doesNotContain("size of the pool", "enlarge");
    }

    @Test
    void soItStaysIfTheDeadlineIsOnlyAFewHoldsLong() {
        latency = ofMillis(400);
        send(2, 5, DEADLINE, this::query);
        latency = HOUR;

        assertThat(send(10, 30, DEADLINE, this::query).subList(2, 30)).map(findings -> findings.getFirst().type())
                .containsOnly(Finding.Type.SLOW_DEPENDENCY);
    }

    @Test
    void soItIsWithoutDeadlinesAndWithFewCallers() {
        send(10, 2, HOUR, this::query);
        latency = HOUR;

        assertThat(send(1, 7, HOUR, this::query).getLast()).singleElement().extracting(Finding::evidence).asString()
                .contains("No permit has come back for 5.1 s; the usual hold is 50 ms.");
    }

    @Test
    void aSlowHostComesFirstWithItsConsequencesBeneathAndStaysSoAfterItHasRecovered() {
        send(10, 2, DEADLINE, this::callStock);
        latency = ofSeconds(1);
        List<Finding> during = send(20, 5, DEADLINE, this::callStock).getLast();
        latency = USUAL;
        List<Finding> after = send(10, 6, DEADLINE, this::callStock).getLast();

        assertThat(outline(during)).startsWith("SLOW_DEPENDENCY stock:8080").contains(
                "DEADLINES_AT_GATE stock < SATURATED_LIMIT", "TIMEOUTS GET /page < SATURATED_LIMIT",
                "SATURATED_LIMIT stock < SLOW_DEPENDENCY");
        assertThat(outline(after)).startsWith("SLOW_DEPENDENCY stock:8080");
        assertThat(send(10, 8, DEADLINE, this::callStock).getLast()).isEmpty();
    }

    @Test
    void aGateWhoseHoldersQueueAtAnotherIsAConsequenceOfThatOne() {
        Gate admission = Extensions.of(runtime).addGate("requests", 20, "coppice.web.max-in-flight");
        List<Finding> findings = send(80, 5, HOUR, () -> {
            if (admission.tryEnter(Priority.NORMAL) instanceof Permit permit) {
                try {
                    callStock();
                } finally {
                    permit.release(Permit.Outcome.SUCCEEDED);
                }
            }
        }).getLast();

        assertThat(outline(findings))
                .containsExactly("SATURATED_LIMIT stock", "SATURATED_ADMISSION requests < SATURATED_LIMIT");
        assertThat(findings.getLast().remedy()).isEqualTo("Its holders wait for limit 'stock', so start there.");
    }

    @Test
    void theHealthChecksOfAnIdleServiceAreNotWhatIsUsual() {
        for (int probe = 0; probe < 10; probe++) {
            pool.tryEnter(2).release(Permit.Outcome.SUCCEEDED);
            send(0, 1, HOUR, () -> {});
        }

        assertThat(send(80, 6, DEADLINE, this::query).getLast().getFirst().remedy())
                .contains("If that time is normal, set the size of the pool to 5");
    }

    @Test
    void aLockThatHoldsUpOnlySomeQueriesIsTheCauseToo() {
        AtomicInteger queries = new AtomicInteger();
        send(30, 3, DEADLINE, this::query);
        locked = () -> queries.incrementAndGet() % 4 == 0;

        assertThat(send(30, 25, DEADLINE, this::query).subList(3, 25)).map(findings -> findings.getFirst().type())
                .containsOnly(Finding.Type.SLOW_DEPENDENCY);
    }

    @Test
    void withUsualHoldsMorePermitsAreAdvisedAndTheHostIsNamed() {
        send(10, 2, HOUR, this::callStock);
        Finding finding = send(80, 5, HOUR, this::callStock).getLast().getFirst();

        assertThat(finding.evidence()).contains("2 of GET /page, waiting for http 'stock:8080'");
        assertThat(finding.remedy()).contains("hold a permit for 50 ms; the usual hold is 50 ms. "
                + "Set coppice.limits.stock.permits to 5,");
    }

    @Test
    void aRequestThatHasNoNameYetIsListedByTheRouteThatAdmittedIt() {
        IntStream.range(0, 3).forEach(_ -> requests.add(runtime.spawnRoot("server", () -> {
            RootScope root = runtime.rootScope(RootScope.REQUEST, RootScope.REQUEST);
            catchThrowable(() -> root.run(_ -> {
                root.admit("GET /report", true);
                runtime.limit("narrow").run(() -> Tasks.sleep(HOUR));
            }));
        })));

        assertThat(send(0, 1, HOUR, () -> {}).getLast().getFirst().evidence()).contains("held by 2 of GET /report");
    }

    @Test
    void retriesDoNotCountTowardsTheAdvice() {
        send(10, 2, HOUR, this::callStock);
        send(60, 2, HOUR, this::callStock);
        Finding finding = send(400, 4, HOUR, this::callStock).getLast().getFirst();

        assertThat(finding.remedy()).contains("the others may be retries")
                .containsPattern("Set coppice.limits.stock.permits to [45],"); // All those callers would take 18.
    }

    @Test
    void saturationCountsWhatAGateRefusesAndCoversConnectionPools() {
        send(200, 8, HOUR, () -> runtime.limit("narrow").run(() -> call("http", "stock:8080")));
        assertThat(sampler.saturation.tightest()).isCloseTo(10, withinPercentage(10)); // Of each 20, 2 are served.
        send(0, 20, HOUR, () -> {});
        assertThat(sampler.saturation.tightest()).isLessThan(0.1);

        send(80, 3, HOUR, this::query);
        assertThat(sampler.saturation.tightest()).isGreaterThan(1);
    }

    @Test
    void aHostIsBlamedOnlyForTheRootsThatItHasFailed() {
        AtomicInteger calls = new AtomicInteger();
        List<Finding> findings = send(20, 1, HOUR, () -> {
            Caller.current().noteCallEnded("flaky", "502");
            Caller.current().noteCallEnded("flaky", null);
            Caller.current().noteCallEnded("down", calls.incrementAndGet() % 4 == 0 ? null : "503");
        }).getLast();

        assertThat(findings).singleElement().extracting(Finding::evidence)
                .isEqualTo("Calls to down failed in 15 of the last 20 runs of GET /page. The last failure was 503.");
    }

    @Test
    void aTreeThatTimesOutSaysWhereItsTimeWentAndWhichTimeoutWasSet() {
        Limit stock = runtime.limit("stock");
        IntStream.range(0, 2)
                .forEach(_ -> runtime.spawnRoot("holder", () -> stock.run(() -> Tasks.sleep(ofSeconds(4)))));
        clock.awaitIdle();
        AtomicReference<Throwable> first = new AtomicReference<>();
        Task<Throwable> request = runtime.spawnRoot("server", () -> catchThrowable(() ->
                runtime.rootScope("request", "page").timeout(ofSeconds(5)).queuedFor(ofMillis(70))
                        .run(_ -> {
                            catchThrowable(() -> stock.run(() -> Tasks.sleep(HOUR)));
                            first.set(Caller.current().cancellation().asTimeout());
                            Tasks.shield(HOUR, () -> Tasks.sleep(ofSeconds(9)));
                            Tasks.checkpoint();
                        })));
        clock.advance(ofSeconds(14));

        assertThat(request.join()).hasMessage("server > page ran past its timeout of 5 s. It spent 4 s waiting for "
                + "limit 'stock'. Unfinished: server > page, waiting for sleep.").hasMessage(first.get().getMessage());
        assertThat(Extensions.of(runtime).diagnostics().dumpTasks("page", 1).slow().getFirst().waits())
                .containsExactly(new TaskDump.Wait("limit 'stock'", ofSeconds(4)));
    }

    private record Call(String kind, String subject) implements Leaf {
        @Override
        public void cancel() {}
    }
}
