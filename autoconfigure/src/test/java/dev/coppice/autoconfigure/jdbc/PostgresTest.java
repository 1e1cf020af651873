package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.inATask;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.DeadlineExceededException;
import dev.coppice.Task;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.spi.Extensions;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class PostgresTest {
    private static final int POOL = 5;
    private static final String SLEEP = "select pg_sleep(3600)";
    private static final String ADD = "update account set balance = balance + ? where id = ?";
    private static Postgres postgres;
    private static App app;
    private static TaskRuntime runtime;
    private static JdbcTemplate jdbc;
    /** Looks at the server from outside the pool. */
    private static JdbcTemplate server;
    private static List<Integer> backends;

    @BeforeAll
    static void start() throws Exception {
        postgres = Postgres.start();
        server = new JdbcTemplate(new SingleConnectionDataSource(postgres.url(), Postgres.USER, Postgres.USER, true));
        server.execute("create table account (id int primary key, balance bigint); create table done (id int)");
        app = App.start(List.of(Application.class), "spring.main.web-application-type=none",
                "spring.datasource.url=" + postgres.url(), "spring.datasource.username=" + Postgres.USER,
                "spring.datasource.password=" + Postgres.USER, "spring.datasource.hikari.maximum-pool-size=" + POOL,
                "spring.datasource.hikari.data-source-properties.ApplicationName=pool",
                "coppice.jdbc.cancel-timeout=1m");
        runtime = app.bean(TaskRuntime.class);
        jdbc = app.bean(JdbcTemplate.class);
        eventually(() -> backends("%").size() == POOL);
        backends = backends("%");
    }

    @AfterAll
    static void stop() throws Exception {
        if (app != null) {
            app.close();
        }
        if (postgres != null) {
            postgres.stop().close();
        }
    }

    @BeforeEach
    void openAccounts() {
        server.execute("truncate account, done; insert into account values (1, 100), (2, 100)");
    }

    @AfterEach
    void theSameBackendsAreIdle() {
        eventually(() -> runtime.snapshot().tasks().live() == 0);
        assertThat(backends("idle")).isEqualTo(backends);
    }

    private static List<Integer> backends(String state) {
        return server.queryForList("select pid from pg_stat_activity where application_name = 'pool' "
                + "and state like ? order by pid", Integer.class, state);
    }

    private static void awaitSleepers(int count) {
        eventually(() -> count == server.queryForObject(
                "select count(*) from pg_stat_activity where wait_event = 'PgSleep'", Integer.class));
    }

    private static List<Long> balances() {
        return server.queryForList("select balance from account order by id for update nowait", Long.class);
    }

    private static void inTransaction(boolean jpa, Runnable work) {
        new TransactionTemplate(jpa ? app.bean(JpaTransactionManager.class)
                : new JdbcTransactionManager(app.bean(DataSource.class))).executeWithoutResult(_ -> work.run());
    }

    private static void add(boolean jpa, int id, long amount) {
        if (jpa) {
            app.bean(EntityManager.class).find(Account.class, id, LockModeType.PESSIMISTIC_WRITE).balance += amount;
        } else {
            jdbc.update(ADD, amount, id);
        }
    }

    /** Runs {@code work} as a task, which it can cancel, and says whether the work returned. */
    private static boolean returns(Consumer<Runnable> work) {
        return inATask(runtime, work::accept) == null;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCancelledQueryLeavesTheServerFreesItsLockAndRollsBack(boolean jpa) {
        Task<Void> holder = runtime.spawnRoot("holder", () -> inTransaction(jpa, () -> {
            jdbc.update(ADD, 1, 1);
            if (jpa) {
                app.bean(EntityManager.class).createNativeQuery(SLEEP).getResultList();
            } else {
                jdbc.execute(SLEEP);
            }
        }));
        awaitSleepers(1);
        assertThat(Extensions.of(runtime).diagnostics().dumpTasks("", 1).trees().getFirst().waitingFor())
                .isEqualTo("sql");
        holder.cancel();
        assertThatThrownBy(holder::join).isInstanceOf(TaskAbortedException.class);
        assertThat(balances()).containsExactly(100L, 100L);
    }

    @Test
    void twoHundredCancelledQueriesAndTheirWaitsForThePoolLeaveNothing() {
        List<Task<Void>> queries = IntStream.range(0, 200)
                .mapToObj(_ -> runtime.spawnRoot("query", () -> jdbc.execute(SLEEP))).toList();
        awaitSleepers(POOL);
        queries.forEach(Task::cancel);
        queries.forEach(query -> assertThatThrownBy(query::join).isInstanceOf(TaskAbortedException.class));
    }

    @Test
    void theWaitForAConnectionEndsAtTheDeadline() {
        List<Task<Void>> holders = IntStream.range(0, POOL)
                .mapToObj(_ -> runtime.spawnRoot("holder", () -> jdbc.execute(SLEEP))).toList();
        awaitSleepers(POOL);
        assertThatThrownBy(() -> runtime.runScope("waiter", ofMillis(50), _ -> jdbc.execute("select 1")))
                .isInstanceOf(DeadlineExceededException.class);
        assertThat(Thread.interrupted()).isFalse();
        holders.forEach(Task::cancel);
    }

    @Test
    void aLateCancelNeverHitsTheNextQuery() throws SQLException {
        Random random = new Random(1);
        try (Connection connection = app.bean(DataSource.class).getConnection()) {
            JdbcTemplate one = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
            for (int round = 0; round < 200; round++) {
                Duration timeout = ofNanos(random.nextInt(3_000_000));
                catchThrowable(() -> runtime.runScope("racer", timeout, _ -> one.execute("select pg_sleep(0.001)")));
                assertThatCode(() -> one.execute("select pg_sleep(0.005)")).doesNotThrowAnyException();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"false, between", "false, before the commit", "true, between", "true, before the commit"})
    void aCancelledTransferDoesNotCommitAndSaysSoUnlessItIsShielded(boolean jpa, String when) {
        Consumer<Runnable> transfer = cancel -> inTransaction(jpa, () -> {
            add(jpa, 1, -10);
            if (when.equals("between")) {
                cancel.run();
            }
            add(jpa, 2, 10);
            cancel.run();
        });
        assertThat(returns(transfer)).isFalse();
        assertThat(balances()).containsExactly(100L, 100L);
        assertThat(returns(cancel -> Tasks.shield(ofHours(1), () -> transfer.accept(cancel)))).isTrue();
        assertThat(balances()).containsExactly(90L, 110L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void randomCancellationsConserveTheTotalAndEachAnswerMatchesTheDatabase(boolean jpa) {
        Random random = new Random(2);
        List<Integer> confirmed = new ArrayList<>();
        for (int id = 0; id < 2000; id++) {
            int transfer = id;
            // Every tenth has time enough, so that both outcomes occur on a machine of any speed.
            Duration timeout = id % 10 == 0 ? ofHours(1) : ofNanos(random.nextInt(1_500_000));
            Runnable work = () -> {
                add(jpa, 1, -1);
                jdbc.update("insert into done values (?)", transfer);
                add(jpa, 2, 1);
            };
            Throwable failure =
                    catchThrowable(() -> runtime.runScope("transfer", timeout, _ -> inTransaction(jpa, work)));
            if (failure == null) {
                confirmed.add(id);
            } else {
                assertThat(failure).isInstanceOf(DeadlineExceededException.class);
            }
        }
        assertThat(confirmed).hasSizeBetween(200, 1999);
        assertThat(server.queryForList("select id from done order by id", Integer.class)).isEqualTo(confirmed);
        assertThat(balances()).containsExactly(100L - confirmed.size(), 100L + confirmed.size());
    }

    @EnableAutoConfiguration
    static class Application {}
}
