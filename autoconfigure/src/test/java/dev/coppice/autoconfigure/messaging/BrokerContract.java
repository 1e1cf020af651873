package dev.coppice.autoconfigure.messaging;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.DeadlineExceededException;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.jdbc.Postgres;
import dev.coppice.internal.util.Causes;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.Lifecycle;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** What holds for the listeners of every broker. Each application dead-letters as soon as it can. */
@Tag("slow")
@ExtendWith(OutputCaptureExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BrokerContract {
    private static final AtomicInteger QUEUES = new AtomicInteger();

    Broker broker;
    private Postgres postgres;
    private JdbcTemplate observer;

    /** As in {@code coppice.kafka}. */
    abstract String name();

    abstract Broker startBroker(Path folder) throws Exception;

    /** Applications whose listener has the id {@code order.events}. The first is the plainest. */
    abstract List<Variant> variants();

    /** Applications that have not said what becomes of a failure. */
    abstract List<Variant> withDefaultErrorHandling();

    /** Applications whose message cannot go back to the broker. */
    abstract List<Variant> thatCannotRedeliver();

    /** Whether an application's error handler can keep a message from coming again. */
    boolean handlersDecide() {
        return true;
    }

    @BeforeAll
    void startServers(@TempDir Path folder) throws Exception {
        postgres = Postgres.start();
        observer = new JdbcTemplate(new DriverManagerDataSource(postgres.url(), Postgres.USER, Postgres.USER));
        broker = startBroker(folder);
    }

    @AfterAll
    void stopServers() throws Exception {
        postgres.stop().close();
        if (broker != null) {
            broker.close();
        }
    }

    String queueOf(String... messages) {
        String queue = "queue" + QUEUES.incrementAndGet();
        broker.send(queue, List.of(messages));
        return queue;
    }

    App start(Variant variant, String queue, String... settings) {
        return App.start(List.of(Work.Application.class, variant.work), Stream.of(broker.settings(), variant.settings,
                List.of(settings), List.of("queue=" + queue, "spring.main.web-application-type=none",
                        "spring.data.jpa.repositories.enabled=false", "spring.datasource.url=" + postgres.url(),
                        "spring.datasource.username=" + Postgres.USER, "spring.datasource.password=" + Postgres.USER,
                        "spring.autoconfigure.exclude=" + HibernateJpaAutoConfiguration.class.getName()))
                .flatMap(List::stream).toArray(String[]::new));
    }

    private int queries() {
        return observer.queryForObject("select count(*) from pg_stat_activity where wait_event = 'PgSleep'", int.class);
    }

    @ParameterizedTest
    @MethodSource("variants")
    void aPoisonMessageIsCancelledAtItsDeadlineAndLaterOnesFlow(Variant variant) {
        String queue = queueOf(Work.LONG);
        try (App app = start(variant, queue, "coppice." + name() + ".timeout=1h",
                "coppice." + name() + ".listeners.order-events.timeout=500ms")) {
            Work work = app.bean(Work.class);
            eventually(() -> !work.errors.isEmpty());
            broker.send(queue, List.of("later"));
            eventually(() -> work.handled.contains("later") && queries() == 0
                    && (handlersDecide() || work.handled.contains(Work.LONG)));
            assertThat(work.errors).allMatch(error -> Causes.find(error, cause ->
                    cause instanceof DeadlineExceededException || cause instanceof SQLException) != null);
            assertThat(work.handled.contains(Work.LONG)).isEqualTo(!handlersDecide());
            assertThat(work.paths).containsExactly("order.events");
            assertThat(work.sawAnInterrupt).isFalse();
            assertThat(app.bean(TaskRuntime.class).snapshot().roots().get("message").timedOut()).isPositive();
        }
    }

    @ParameterizedTest
    @MethodSource("withDefaultErrorHandling")
    void aMessageThatIsOnlySlowIsCutOnceAndThenHandledWithoutADeadline(Variant variant, CapturedOutput log) {
        String queue = queueOf();
        try (App app = start(variant, queue, "coppice." + name() + ".timeout=300ms")) {
            Work work = app.bean(Work.class);
            for (String message : List.of(Work.LONG, Work.RESTORES_THE_FLAG, Work.CATCHES_ALL, Work.LATE)) {
                broker.send(queue, List.of(message));
                eventually(() -> work.handled.contains(message));
            }
            broker.send(queue, List.of("last"));
            eventually(() -> work.handled.contains("last"));

            assertThat(work.begun).containsExactly(Work.LONG, Work.LONG, Work.RESTORES_THE_FLAG,
                    Work.RESTORES_THE_FLAG, Work.CATCHES_ALL, Work.CATCHES_ALL, Work.LATE, "last");
            assertThat(work.sawAnInterrupt).isFalse();
            assertThat(log).contains("A delivery of 'order.events' was cancelled at its deadline of 300 ms");
        }
    }

    @Test
    void aCutThatTheListenerSwallowsGoesToTheApplicationsErrorHandling() {
        try (App app = start(variants().getFirst(), queueOf(Work.CATCHES_ALL),
                "coppice." + name() + ".timeout=300ms")) {
            Work work = app.bean(Work.class);
            eventually(() -> !work.errors.isEmpty());
            assertThat(Causes.find(work.errors.getFirst(), DeadlineExceededException.class::isInstance)).isNotNull();
        }
    }

    @ParameterizedTest
    @MethodSource("thatCannotRedeliver")
    void whatCannotGoBackHasNoDeadlineAndAllOfTheShutdownsBudget(Variant variant, CapturedOutput log) {
        App app = start(variant, queueOf(Work.OUTLASTS_THE_DRAIN), "coppice." + name() + ".timeout=1ms",
                "coppice.shutdown.timeout=60s", "coppice.shutdown.cleanup=59900ms");
        Work work = app.bean(Work.class);
        try (app) {
            eventually(() -> !work.begun.isEmpty());
        }
        assertThat(work.handled).containsExactly(Work.OUTLASTS_THE_DRAIN);
        assertThat(work.paths).containsExactly("order.events");
        assertThat(work.runtime.shutdown(Duration.ZERO).isClean()).isTrue();
        assertThat(log).contains("'order.events' has a timeout, but runs without a deadline")
                .doesNotContain("goes back to the broker");
    }

    @Test
    void whatCannotGoBackIsHandledEvenAfterTheRuntimeHasBeenShutDownByHand() {
        String queue = queueOf("earlier");
        try (App app = start(thatCannotRedeliver().getFirst(), queue)) {
            Work work = app.bean(Work.class);
            eventually(() -> !work.handled.isEmpty());
            work.runtime.shutdown(ofSeconds(30));
            broker.send(queue, List.of("refused"));
            eventually(() -> work.handled.contains("refused") && !container(app).isRunning());
        }
    }

    Stream<Arguments> cancelledMessages() {
        return Stream.concat(variants().stream().map(variant -> Arguments.of(variant, Work.SLOW)),
                Stream.of(Work.SWALLOWED, Work.AWAITS_A_JOB).map(slow -> Arguments.of(variants().getFirst(), slow)));
    }

    @ParameterizedTest
    @MethodSource("cancelledMessages")
    void whatShutdownCancelsGoesToTheNextInstance(Variant variant, String slow) {
        String queue = queueOf("earlier", slow, "later");
        App first = start(variant, queue, "coppice.shutdown.timeout=20s", "coppice.shutdown.cleanup=19900ms");
        Work cancelled = first.bean(Work.class);
        TaskRuntime runtime = first.bean(TaskRuntime.class);
        try (first) {
            eventually(() -> queries() == 1);
        }
        assertThat(queries()).isZero();
        assertThat(runtime.shutdown(Duration.ZERO).stuck()).isEmpty();
        assertThat(cancelled.errors).isEmpty();
        assertThat(cancelled.deadlines).containsExactly(Optional.empty());
        try (App next = start(variant, queue, "healed=true")) {
            Work work = next.bean(Work.class);
            eventually(() -> work.handled.containsAll(List.of(slow, "later")));
            if (!variant.name.contains("batch")) {
                assertThat(work.handled).doesNotContain("earlier");
            }
        }
    }

    @Test
    void theIntegrationCanBeTurnedOff() {
        try (App app = start(variants().getFirst(), queueOf("one"), "coppice." + name() + ".enabled=false")) {
            Work work = app.bean(Work.class);
            eventually(() -> !work.handled.isEmpty());
            assertThat(work.paths).containsExactly("no tree");
        }
    }

    @Test
    void aRuntimeThatIsShutDownByHandStopsTheListenerAndLosesNothing() {
        String queue = queueOf("earlier");
        try (App app = start(variants().getFirst(), queue)) {
            Work work = app.bean(Work.class);
            eventually(() -> !work.handled.isEmpty());
            app.bean(TaskRuntime.class).shutdown(ofSeconds(30));
            broker.send(queue, List.of("refused"));
            eventually(() -> !container(app).isRunning());
            assertThat(work.errors).isEmpty();
        }
        try (App next = start(variants().getFirst(), queue)) {
            eventually(() -> next.bean(Work.class).handled.contains("refused"));
        }
    }

    @Test
    void underLoadARollingRestartRepeatsOnlyWhatItCancelsAndAKillLosesNothing(@TempDir Path folder) throws Exception {
        try (Fleet fleet = new Fleet(broker, name(), queueOf(), folder)) {
            Fleet.Member first = fleet.add();
            Fleet.Member second = fleet.add();
            fleet.startLoad();
            fleet.awaitAllBusy();
            first.hangOnTheNextMessage();
            first.terminate();
            Fleet.Member third = fleet.add();
            fleet.awaitAllBusy();
            second.terminate();
            fleet.add();
            fleet.awaitAllBusy();
            fleet.stopLoadAndAwaitEveryMessage();
            assertThat(fleet.messages("done")).doesNotHaveDuplicates();
            assertThat(fleet.messages("cancelled")).hasSize(1);
            assertThat(fleet.messages("began")).hasSize(fleet.messages("done").size() + 1);

            fleet.startLoad();
            fleet.awaitAllBusy();
            third.hangOnTheNextMessage();
            third.kill();
            fleet.stopLoadAndAwaitEveryMessage();
        }
    }

    abstract Lifecycle container(App app);

    record Variant(String name, Class<? extends Work> work, List<String> settings) {
        Variant(String name, Class<? extends Work> work, String... settings) {
            this(name, work, List.of(settings));
        }

        @Override
        public String toString() {
            return name;
        }
    }
}
