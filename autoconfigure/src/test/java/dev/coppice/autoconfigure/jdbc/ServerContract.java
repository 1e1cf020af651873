package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.inATask;
import static dev.coppice.autoconfigure.Support.runner;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Action;
import dev.coppice.DeadlineExceededException;
import dev.coppice.Task;
import dev.coppice.TaskBuilder;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.jdbc.guard.GuardedResultSet;
import dev.coppice.test.CancelEverywhere;
import dev.coppice.test.CancelRun;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * What holds on each database with a server. Whatever is cancelled here would otherwise last an hour, or for ever, so
 * a test that ends has shown that the cancellation worked.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ServerContract {
    static final String FOR_EVER = "coppice.jdbc.cancel-timeout=1h";

    JdbcTemplate server;
    Relay relay;
    TaskRuntime runtime;
    DataSource source;
    JdbcTemplate jdbc;
    private AutoCloseable stop;
    private String url;
    private DataSourcePostProcessor postProcessor;

    /** Starts the server, and calls {@link #started}. */
    @BeforeAll
    abstract void start() throws Exception;

    /** An expression that takes an hour. */
    abstract String sleep();

    /** How many statements run, besides the one that asks. */
    abstract int running();

    /** SQL that makes {@code long_wait()}, which takes an hour, and {@code take_lock()}, which takes the lock. */
    abstract List<String> routines();

    /** SQL that takes a lock which outlives its transaction. */
    abstract String lock();

    /** Whether some session holds that lock. */
    abstract boolean isLocked();

    /** SQL that begins a transaction in auto-commit, inserts a note, and takes an hour. */
    abstract String ownTransaction();

    /** SQL that returns the session's id. */
    abstract String sessionId();

    final void started(String serverUrl, AutoCloseable stopServer) {
        url = serverUrl;
        stop = stopServer;
        server = new JdbcTemplate(new SingleConnectionDataSource(url, Postgres.USER, Postgres.USER, true));
        server.execute("create table notes (id int)");
        routines().forEach(server::execute);
    }

    @AfterAll
    void stop() throws Exception {
        if (stop != null) {
            stop.close();
        }
    }

    /** Runs {@code test} with a pool of one connection, which must work afterwards, with nothing left running. */
    final void withPool(Action<Throwable> test, String... settings) throws IOException {
        server.execute("delete from notes");
        try (Relay own = new Relay(url)) {
            relay = own;
            runner().withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
                    .withPropertyValues("spring.datasource.url=" + relay.url(), "spring.datasource.username=test",
                            "spring.datasource.password=test", "spring.datasource.hikari.maximum-pool-size=1",
                            "spring.datasource.hikari.connection-timeout=3600000",
                            "spring.datasource.hikari.validation-timeout=3600000",
                            "coppice.tasks.interrupt-again-after=0")
                    .withPropertyValues(settings).run(context -> {
                        runtime = context.getBean(TaskRuntime.class);
                        source = context.getBean(DataSource.class);
                        postProcessor = context.getBean(DataSourcePostProcessor.class);
                        jdbc = new JdbcTemplate(source);
                        jdbc.execute("select 1");
                        test.run();
                        relay.thaw();
                        eventually(() -> running() == 0);
                        assertThat(jdbc.queryForObject("select 2", Integer.class)).isEqualTo(2);
                    });
        }
    }

    /** Cancels {@code work} once the server is busy with it. It must throw, with its interrupt flag clear. */
    final void cancelWhileRunning(boolean virtual, Action<Throwable> work) {
        CompletableFuture<Boolean> threwCleanly = new CompletableFuture<>();
        Callable<Boolean> body = () ->
                threwCleanly.complete(catchThrowable(work::run) != null && !Thread.currentThread().isInterrupted());
        Task<Boolean> task = virtual ? runtime.spawnRoot("work", body) : runtime.root("work").spawnBlocking(body);
        eventually(() -> running() == 1);
        task.cancel();
        assertThat(threwCleanly.join()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStatementIsCancelledAndItsConnectionKept(boolean virtual) throws IOException {
        withPool(() -> {
            Connection before;
            try (Connection pooled = source.getConnection()) {
                before = pooled.unwrap(Connection.class);
            }
            cancelWhileRunning(virtual, () -> jdbc.execute("select " + sleep()));
            assertThat(before.isValid(0)).isTrue();
        }, FOR_EVER);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCancelledQueryOfAFunctionKeepsItsConnection(boolean inATransaction) throws IOException {
        withPool(() -> {
            long before = jdbc.queryForObject(sessionId(), Long.class);
            Runnable query = () -> jdbc.execute("select long_wait()");
            cancelWhileRunning(true, inATransaction ? () -> transaction().executeWithoutResult(_ -> {
                jdbc.update("insert into notes (id) values (1)");
                query.run();
            }) : query::run);

            assertThat(jdbc.queryForObject(sessionId(), Long.class)).isEqualTo(before);
            assertThat(server.queryForList("select id from notes")).isEmpty();
        }, FOR_EVER);
    }

    final TransactionTemplate transaction() {
        return new TransactionTemplate(new JdbcTransactionManager(source));
    }

    @ParameterizedTest
    @CsvSource({"true, eager", "false, eager", "true, lazy"})
    void aLockThatACancelledLoanHasTakenReachesNoOtherBorrower(boolean direct, String fetch) throws IOException {
        withPool(() -> {
            cancelWhileRunning(true, () -> transaction().executeWithoutResult(_ -> {
                jdbc.execute(direct ? lock() : "select take_lock()");
                jdbc.execute("select " + sleep());
            }));

            eventually(() -> !isLocked());
        }, FOR_EVER, "spring.datasource.connection-fetch=" + fetch);
    }

    @CancelEverywhere
    void transactionIsWholeOrAbsentWhereverItIsCancelled(CancelRun run) throws IOException {
        withPool(() -> {
            boolean finished = run.attempt(() -> new TransactionTemplate(new JdbcTransactionManager(source))
                    .executeWithoutResult(_ -> {
                        jdbc.update("insert into notes values (1)");
                        jdbc.batchUpdate("insert into notes values (?)", List.of(new Object[] {2}, new Object[] {3}));
                    }));

            assertThat(server.queryForObject("select count(*) from notes", int.class)).isEqualTo(finished ? 3 : 0);
        });
    }

    @Test
    void aLoanThatIsCancelledBetweenItsStatementsIsEvictedTooAndOneThatIsNotCancelledIsKept() throws IOException {
        withPool(() -> {
            runtime.runScope("whole", _ -> jdbc.execute(lock()));
            assertThat(isLocked()).isTrue();
            long before = jdbc.queryForObject(sessionId(), Long.class);

            inATask(runtime, cancel -> transaction().executeWithoutResult(_ -> {
                assertThat(jdbc.queryForObject(sessionId(), Long.class)).isEqualTo(before);
                jdbc.execute(lock());
                cancel.run();
                Tasks.checkpoint();
            }));

            eventually(() -> !isLocked());
        }, FOR_EVER);
    }

    @Test
    void aTransactionThatACancelledStatementHasBegunIsJoinedNeitherByCleanupNorByOthers() throws IOException {
        withPool(() -> {
            cancelWhileRunning(true, () -> {
                try (Connection connection = source.getConnection(); Statement calls = connection.createStatement()) {
                    try {
                        calls.execute(ownTransaction());
                    } finally {
                        calls.execute("insert into notes values (2)");
                    }
                }
            });
            jdbc.update("insert into notes values (3)");
            assertThat(server.queryForList("select id from notes order by id", Integer.class)).containsExactly(2, 3);

            transaction().executeWithoutResult(_ -> jdbc.update("insert into notes values (4)"));
            assertThat(server.queryForList("select id from notes order by id", Integer.class)).containsExactly(2, 3, 4);
        }, FOR_EVER, "coppice.tasks.grace=1h");
    }

    @Test
    void aLargeValueKeepsItsClass() throws IOException {
        withPool(() -> runtime.runScope("read", _ -> transaction().executeWithoutResult(_ ->
                assertThat(readBlob(jdbc)).hasSameClassAs(readBlob(server)))));
    }

    private static Object readBlob(JdbcTemplate from) {
        return from.queryForObject("select '1'", (row, _) -> row.getBlob(1));
    }

    @Test
    void rowsReadAsTheDriversDoAndLeadBackToTheGuard() throws IOException {
        withPool(() -> runtime.runScope("read", _ -> {
            try (Connection connection = source.getConnection(); Statement query = connection.createStatement()) {
                ResultSet rows = query.executeQuery("select 7 as n, 'seven' as word, null as nothing");
                assertThat(rows).isInstanceOf(GuardedResultSet.class).isEqualTo(rows).hasSameHashCodeAs(rows);
                assertThat(rows.getStatement()).isSameAs(query);
                assertThat(rows.next()).isTrue();
                assertThat(List.of(rows.getLong(1), rows.getDouble("n"), rows.getObject("word"), rows.getString(2),
                        rows.getInt(3), rows.wasNull())).isEqualTo(List.of(7L, 7.0, "seven", "seven", 0, true));
                assertThatThrownBy(() -> rows.getInt("absent")).isInstanceOf(SQLException.class);
                assertThat(rows.getClass().getMethod("next").getDeclaringClass()).isPublic();
                assertThat(rows.next()).isFalse();
                rows.close();
                assertThat(rows.isClosed()).isTrue();
            }
        }));
    }

    @Test
    void aCancelledCallerCannotGoOnReadingRowsThatAreInMemory() throws IOException {
        withPool(() -> assertThat(inATask(runtime, cancel -> {
            try (Connection connection = source.getConnection(); Statement query = connection.createStatement()) {
                ResultSet rows = query.executeQuery("select 1");
                cancel.run();
                rows.next();
            }
        })).isInstanceOf(SQLException.class).hasMessageContaining("refused"), "coppice.tasks.grace=0");
    }

    @Test
    void aBatchIsCancelledAndRolledBack() throws IOException {
        withPool(() -> {
            server.execute("insert into notes values (0)");
            cancelWhileRunning(true, () -> new TransactionTemplate(new JdbcTransactionManager(source))
                    .executeWithoutResult(_ -> jdbc.batchUpdate(
                            "update notes set id = ? where concat(" + sleep() + ") is not null",
                            Collections.nCopies(100, new Object[] {1}))));
            assertThat(server.queryForList("select id from notes", Integer.class)).containsExactly(0);
        }, FOR_EVER);
    }

    @Test
    void aStatementThatIsCancelledThroughASecondGuardStillBarsTheCommit() throws IOException {
        withPool(() -> {
            JdbcTemplate aware = new JdbcTemplate((DataSource) postProcessor.postProcessAfterInitialization(
                    new TransactionAwareDataSourceProxy(source), "aware"));
            assertThatThrownBy(() -> new TransactionTemplate(new JdbcTransactionManager(source))
                    .executeWithoutResult(_ -> {
                        aware.update("insert into notes values (1)");
                        catchThrowable(() ->
                                runtime.runScope("part", ofMillis(200), _ -> aware.execute("select " + sleep())));
                    })).hasMessageContaining("rolled back");
            assertThat(server.queryForList("select id from notes")).isEmpty();
        }, FOR_EVER);
    }

    @Test
    void aLazyConnectionsWaitForAnEmptyPoolEndsAtTheDeadline() throws IOException {
        withPool(() -> {
            try (Connection only = source.getConnection()) {
                only.createStatement().close();
                JdbcTemplate twice = new JdbcTemplate((DataSource) postProcessor.postProcessAfterInitialization(
                        new LazyConnectionDataSourceProxy(source), "twice"));
                for (int round = 0; round < 60; round++) {
                    JdbcTemplate each = round % 2 == 0 ? jdbc : twice;
                    assertThatThrownBy(() -> runtime.runScope("waiter", ofMillis(15), _ -> each.execute("select 1")))
                            .isInstanceOf(DeadlineExceededException.class);
                    assertThat(Thread.interrupted()).isFalse();
                }
            }
        }, FOR_EVER, "spring.datasource.connection-fetch=lazy");
    }

    @ParameterizedTest
    @CsvSource({"begin, true", "begin, false", "statement, false", "rollback, true", "rollback, false", "close, false"})
    void aCallOnAFrozenServerIsAborted(String call, boolean virtual) throws IOException {
        withPool(() -> {
            Connection connection = source.getConnection();
            if (!call.equals("begin")) {
                connection.setAutoCommit(false);
                connection.createStatement().execute("insert into notes values (1)");
            }
            relay.freeze();
            Action<Exception> work = () -> runtime.runScope("work", ofMillis(500), _ -> {
                switch (call) {
                    case "rollback" -> connection.rollback();
                    case "close" -> connection.close();
                    default -> {
                        connection.setAutoCommit(false);
                        connection.createStatement().execute("insert into notes values (2)");
                    }
                }
            });
            TaskBuilder root = runtime.root("root");
            assertThatThrownBy((virtual ? root.spawn(work) : root.spawnBlocking(work))::join)
                    .isInstanceOf(DeadlineExceededException.class);
            catchThrowable(connection::close);
            assertThat(server.queryForList("select id from notes")).isEmpty();
        }, "coppice.jdbc.cancel-timeout=50ms");
    }

    @Test
    void aCommitUnderWayIsNeverCut() throws IOException {
        withPool(() -> {
            CompletableFuture<Throwable> outcome = new CompletableFuture<>();
            CompletableFuture<Thread> committer = new CompletableFuture<>();
            Task<Void> task = runtime.spawnRoot("committer", () -> {
                try (Connection connection = source.getConnection()) {
                    connection.setAutoCommit(false);
                    connection.createStatement().execute("insert into notes values (1)");
                    relay.freeze();
                    committer.complete(Thread.currentThread());
                    outcome.complete(catchThrowable(connection::commit));
                }
            });
            eventually(() -> committer.get().getState() == Thread.State.WAITING);
            task.cancel();
            assertThat(outcome).failsWithin(ofSeconds(1)); // A hundred times the timeout.
            relay.thaw();
            assertThat(outcome.join()).isNull();
            assertThat(server.queryForList("select id from notes")).hasSize(1);
        }, "coppice.jdbc.cancel-timeout=10ms");
    }
}
