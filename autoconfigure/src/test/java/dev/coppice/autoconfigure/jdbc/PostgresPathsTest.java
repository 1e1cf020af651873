package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.inATask;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.Task;
import dev.coppice.TaskAbortedException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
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
