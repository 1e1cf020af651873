package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.inATask;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.DeadlineExceededException;
import dev.coppice.RootScope;
import dev.coppice.Task;
import dev.coppice.TaskAbortedException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;
import org.postgresql.copy.PGCopyOutputStream;
import org.postgresql.core.BaseConnection;
import org.postgresql.jdbc.PgArray;
import org.postgresql.jdbc.PgConnection;

class PostgresPathsTest extends ServerContract {
    @BeforeAll
    @Override
    void start() throws Exception {
        Postgres postgres = Postgres.start();
        started(postgres.url(), postgres.stop());
    }

    @Override
    String sleep() {
        return "pg_sleep(3600)";
    }

    @Override
    int running() {
        return server.queryForObject("select count(*) from pg_stat_activity where wait_event = 'PgSleep' "
                + "or (state = 'active' and query like 'copy (select g%')", Integer.class);
    }

    @Override
    List<String> routines() {
        return List.of("create function long_wait() returns void language sql as 'select pg_sleep(3600)'",
                "create function take_lock() returns void language sql as 'select pg_advisory_lock(7)'", """
                create function rows_of(seconds int) returns refcursor language plpgsql as
                'declare c refcursor; begin open c for select pg_sleep(seconds); return c; end'
                """);
    }

    @Override
    String lock() {
        return "select pg_advisory_lock(7)";
    }

    @Override
    boolean isLocked() {
        return !server.queryForList("select 1 from pg_locks where locktype = 'advisory'").isEmpty();
    }

    @Override
    String ownTransaction() {
        return "begin; insert into notes values (1); select " + sleep() + "; commit";
    }

    @Override
    String sessionId() {
        return "select pg_backend_pid()";
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            select set_config('app.tenant', 'a', false) | false
            set app.tenant = 'a'                        | false
            select set_config('app.tenant', 'a', true)  | true
            set local app.tenant = 'a'                  | true
            """)
    void aSettingOfACancelledLoanIsGoneAndCostsTheConnectionOnlyIfItWouldLast(String set, boolean kept)
            throws IOException {
        withPool(() -> {
            long before = jdbc.queryForObject(sessionId(), Long.class);
            cancelWhileRunning(true, () -> {
                try (Connection connection = source.getConnection(); Statement calls = connection.createStatement()) {
                    connection.setAutoCommit(!kept);
                    calls.execute(set);
                    connection.setAutoCommit(false);
                    calls.execute("select " + sleep());
                }
            });

            assertThat(jdbc.queryForObject("select current_setting('app.tenant', true)", String.class)).isNullOrEmpty();
            assertThat(jdbc.queryForObject(sessionId(), Long.class) == before).isEqualTo(kept);
        }, FOR_EVER);
    }

    @ParameterizedTest
    @CsvSource({"lazy, true", "lazy, false", "eager, true", "eager, false"})
    void aTransactionThatIsCancelledBeforeItsFirstStatementDoesNotCommit(String fetch, boolean autoCommit)
            throws IOException {
        withPool(() -> {
            assertThat(inATask(runtime, cancel -> transaction().executeWithoutResult(_ -> {
                cancel.run();
                jdbc.update("insert into notes values (1)");
            }))).hasMessageContaining("rolled back");
            assertThat(server.queryForList("select id from notes")).isEmpty();
        }, "spring.datasource.connection-fetch=" + fetch, "spring.datasource.hikari.auto-commit=" + autoCommit,
                "coppice.tasks.grace=1h");
    }

    @Test
    void aLazyConnectionThatIsCancelledBeforeItHasATargetCostsThePoolNone() throws IOException {
        withPool(() -> {
            long before = jdbc.queryForObject(sessionId(), Long.class);
            assertThat(inATask(runtime, cancel -> {
                try (Connection connection = source.getConnection()) {
                    connection.setSchema("tenant");
                    cancel.run();
                }
            })).isNull();
            assertThat(jdbc.queryForObject(sessionId(), Long.class)).isEqualTo(before);
        }, "spring.datasource.connection-fetch=lazy");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void readingACursorIsCancelled(boolean byLabel) throws IOException {
        withPool(() -> cancelWhileRunning(false, () -> transaction().executeWithoutResult(_ -> jdbc.query(
                "select rows_of(seconds) as c from (values (0), (3600)) as waits (seconds)",
                (row, _) -> byLabel ? row.getObject("c") : row.getObject(1)))), FOR_EVER);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void describingAStatementEndsAtTheDeadline(boolean parameters) throws IOException {
        withPool(() -> {
            server.execute("begin; lock table notes");
            try (Connection connection = source.getConnection();
                    PreparedStatement query = connection.prepareStatement("select id from notes where id = ?")) {
                connection.setAutoCommit(false);
                assertThatThrownBy(() -> runtime.scope("describe", ofMillis(100),
                        _ -> parameters ? query.getParameterMetaData() : query.getMetaData()))
                        .isInstanceOf(DeadlineExceededException.class);
                assertThat(connection.isClosed()).isFalse();
            } finally {
                server.execute("rollback");
            }
        }, FOR_EVER);
    }

    /** The server would commit a statement whose BEGIN was cancelled. */
    @Test
    void aTransactionsFirstStatementGoesWithItsBeginAndIsCancelledOnlyOnceThatIsAnswered() throws IOException {
        withPool(() -> {
            try (Connection connection = source.getConnection(); Statement first = connection.createStatement()) {
                connection.setAutoCommit(false);
                int connections = relay.accepted();
                relay.freeze();
                Task<Boolean> task =
                        runtime.spawnRoot("first", () -> first.execute("insert into notes select 1 from " + sleep()));
                eventually(() -> relay.lastSent().contains("BEGIN"));
                assertThat(relay.lastSent()).contains("insert into notes");

                task.cancel();
                assertThat(task.toCompletableFuture().handle((_, _) -> true)).failsWithin(ofMillis(300));
                assertThat(relay.accepted()).as("a cancel has a connection of its own").isEqualTo(connections);
                relay.thaw();

                assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
            }
            assertThat(server.queryForList("select id from notes")).isEmpty();
        }, FOR_EVER);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a query", "a function", "copy", "copy on the driver's class"})
    void whatMayWriteIsAnEffectAndAReadIsNot(String first) throws IOException {
        withPool(() -> {
            RootScope request = runtime.rootScope(RootScope.REQUEST, "orders");
            request.run(_ -> {
                try (Connection connection = source.getConnection()) {
                    switch (first) {
                        case "a query" -> connection.createStatement().execute("select count(*) from notes");
                        case "a function" -> connection.createStatement().execute("select rows_of(0)");
                        default -> (first.equals("copy") ? connection.unwrap(PGConnection.class).getCopyAPI()
                                : new CopyManager(connection.unwrap(PgConnection.class)))
                                .copyIn("copy notes from stdin", new StringReader("1\n"));
                    }
                }
            });

            assertThat(request.hasEffects()).isNotEqualTo(first.equals("a query"));
        });
    }

    @Test
    void noCancelOfABatchOfShortInsertsIsLost() throws IOException {
        withPool(() -> {
            for (int round = 0; round < 20; round++) {
                Task<Void> task = runtime.spawnRoot("batch", () -> {
                    try (Connection connection = source.getConnection();
                            Statement batch = connection.createStatement()) {
                        connection.setAutoCommit(false);
                        for (int i = 0; i < 15_000; i++) {
                            batch.addBatch("insert into notes values (1)");
                        }
                        batch.addBatch("insert into notes select 1 from " + sleep());
                        batch.executeBatch();
                    }
                });
                eventually(() -> 1 == server.queryForObject("select count(*) from pg_stat_activity "
                        + "where state = 'active' and query like 'insert%'", Integer.class));
                task.cancel();
                assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
            }
        }, FOR_EVER);
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 1", "3, 3, 3", "3, 3, 9", "4, 2, 6"})
    void aCursorsLaterFetchIsCancelled(int fetchSize, int later, int quickRows) throws IOException {
        withPool(() -> cancelWhileRunning(true, () -> {
            try (Connection connection = source.getConnection(); Statement cursor = connection.createStatement()) {
                connection.setAutoCommit(false);
                cursor.setFetchSize(fetchSize);
                ResultSet rows = cursor.executeQuery(
                        "select pg_sleep(greatest(0, g - " + quickRows + ") * 3600) from generate_series(1, 20) g");
                rows.setFetchSize(later);
                for (int row = 0; row <= quickRows; row++) {
                    assertThat(rows.next()).isTrue();
                }
            }
        }), FOR_EVER);
    }

    @ParameterizedTest
    @ValueSource(classes = {PGConnection.class, PgConnection.class, BaseConnection.class})
    void aCopyThroughUnwrapIsCancelled(Class<? extends PGConnection> type) throws IOException {
        withPool(() -> cancelWhileRunning(type != PgConnection.class, () -> {
            try (Connection connection = source.getConnection()) {
                PGConnection raw = connection.unwrap(type);
                CopyManager copies = type == BaseConnection.class
                        ? new CopyManager((BaseConnection) raw) : ((PgConnection) raw).getCopyAPI();
                copies.copyOut("copy (select " + sleep() + ") to stdout", OutputStream.nullOutputStream());
            }
        }), FOR_EVER);
    }

    @Test
    void aCopyThatKeepsFlowingIsStoppedInEitherDirection() throws IOException {
        withPool(() -> {
            try (Connection connection = source.getConnection()) {
                CopyManager copies = connection.unwrap(PGConnection.class).getCopyAPI();
                assertThat(copies.copyIn("copy notes from stdin", new StringReader("1\n2\n"))).isEqualTo(2);
                assertThat(inATask(runtime, cancel -> {
                    CopyOut rows = copies.copyOut("copy (select generate_series(1, 1e15)) to stdout");
                    cancel.run();
                    while (true) {
                        rows.readFromCopy();
                    }
                })).isInstanceOf(SQLException.class);
                assertThat(inATask(runtime, cancel -> copies.copyIn("copy notes from stdin", new StringReader("") {
                    @Override
                    public int read(char[] buffer, int offset, int length) {
                        cancel.run();
                        "3\n".getChars(0, 2, buffer, offset);
                        return 2;
                    }
                }))).isInstanceOf(SQLException.class);
            }
            assertThat(jdbc.queryForList("select id from notes", Integer.class)).containsExactly(1, 2);
        }, FOR_EVER);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCopyWhoseWriteIsRefusedCommitsNothingAndFreesItsConnection(boolean closed) throws IOException {
        withPool(() -> {
            assertThat(inATask(runtime, cancel -> {
                try (Connection connection = source.getConnection()) {
                    OutputStream rows = new PGCopyOutputStream(
                            connection.unwrap(PGConnection.class), "copy notes from stdin", 2);
                    cancel.run();
                    try (OutputStream _ = closed ? rows : null) {
                        while (true) {
                            rows.write(new byte[] {'1', '\n'});
                        }
                    }
                }
            })).isInstanceOf(IOException.class);
            assertThat(jdbc.queryForObject("select count(*) from notes", Integer.class)).isZero();
        }, FOR_EVER);
    }

    @Test
    void anEmptyBatchOpensNoTransactionAndAnArrayKeepsItsClass() throws IOException {
        withPool(() -> runtime.runScope("work", ofHours(1), _ -> {
            try (Connection connection = source.getConnection(); Statement empty = connection.createStatement()) {
                connection.setAutoCommit(false);
                assertThat(empty.executeBatch()).isEmpty();
                assertThat(server.queryForList("select 1 from pg_stat_activity where state like 'idle in%'")).isEmpty();
                assertThat(connection.createArrayOf("int4", new Object[] {1})).isInstanceOf(PgArray.class);
            }
        }));
    }
}
