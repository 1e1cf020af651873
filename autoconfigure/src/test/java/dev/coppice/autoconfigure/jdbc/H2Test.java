package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.inATask;
import static dev.coppice.autoconfigure.Support.runner;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Action;
import dev.coppice.CheckedConsumer;
import dev.coppice.DeadlineExceededException;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Path;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;

/** H2 in a file, which an interrupt closes for everybody. */
public class H2Test {
    private static final int SIZE = 8 << 20;

    @TempDir
    Path folder;
    private TaskRuntime runtime;
    private DataSource source;
    private JdbcTemplate jdbc;

    private void withDatabase(Action<Throwable> test, String... settings) {
        runner().withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
                .withPropertyValues("spring.datasource.url=jdbc:h2:" + folder + "/db;CACHE_SIZE=0;LOCK_TIMEOUT=3600000",
                        "spring.datasource.hikari.maximum-pool-size=2")
                .withPropertyValues(settings).run(context -> {
                    runtime = context.getBean(TaskRuntime.class);
                    source = context.getBean(DataSource.class);
                    jdbc = new JdbcTemplate(source);
                    jdbc.execute("create table notes (id int primary key, bytes blob, text clob)");
                    test.run();
                });
    }

    @Test
    void aCancellationWhileALargeValueIsReadLeavesTheDatabaseOpen() {
        List<CheckedConsumer<ResultSet, Throwable>> reads = List.of(
                row -> row.getBlob("bytes").getBytes(1, SIZE),
                row -> row.getBlob("bytes").getBinaryStream().readAllBytes(),
                row -> row.getBinaryStream("bytes").readAllBytes(),
                row -> ((Blob) row.getObject("bytes")).getBinaryStream().skipNBytes(SIZE),
                row -> row.getObject("text", Clob.class).getSubString(1, SIZE),
                row -> row.getCharacterStream("text").readAllAsString());
        withDatabase(() -> {
            jdbc.update("insert into notes values (1, ?, ?)", new byte[SIZE], "x".repeat(SIZE));
            jdbc.execute("checkpoint sync");
            for (CheckedConsumer<ResultSet, Throwable> read : reads) {
                inATask(runtime, cancel -> {
                    try (Connection connection = source.getConnection()) {
                        ResultSet row = connection.createStatement().executeQuery("select * from notes");
                        row.next();
                        cancel.run();
                        read.accept(row);
                    }
                });
                assertThat(jdbc.queryForObject("select text from notes", String.class)).hasSize(SIZE);
            }
        });
    }

    @Test
    void aValueThatOutlivesItsLoanCancelsNothingForTheNextBorrower() {
        withDatabase(() -> {
            jdbc.update("insert into notes values (1, ?, '')", new byte[SIZE]);
            InputStream value = jdbc.queryForObject("select bytes from notes", (row, _) -> row.getBinaryStream(1));
            try (Connection next = source.getConnection()) {
                assertThat(inATask(runtime, cancel -> {
                    cancel.run();
                    value.skipNBytes(SIZE);
                })).as("a call that is watched is refused, or cancelled").isNull();
                assertThat(next.createStatement().execute("select sum(x) from system_range(1, 1000)")).isTrue();
            }
        }, "coppice.tasks.grace=0", "spring.datasource.hikari.maximum-pool-size=1");
    }

    @Test
    void largeValuesAreWrittenAndCopiedThroughTheirGuards() {
        withDatabase(() -> runtime.runScope("work", _ -> {
            try (Connection connection = source.getConnection();
                    PreparedStatement insert = connection.prepareStatement("insert into notes values (1, ?, ?)")) {
                Blob bytes = connection.createBlob();
                Clob text = connection.createClob();
                try (OutputStream out = bytes.setBinaryStream(1); Writer writer = text.setCharacterStream(1)) {
                    out.write(new byte[] {1, 2});
                    writer.write("words");
                }
                insert.setBlob(1, bytes);
                insert.setCharacterStream(2, text.getCharacterStream());
                insert.execute();
            }
            assertThat(jdbc.queryForMap("select bytes, text from notes").values())
                    .containsExactly(new byte[] {1, 2}, "words");
        }));
    }

    @ParameterizedTest
    @ValueSource(strings = {"update notes set text = 'mine'", "select * from notes for update", "drop table notes"})
    void aWaitForALockEndsAtTheDeadline(String sql) {
        withDatabase(() -> {
            jdbc.update("insert into notes (id) values (1)");
            try (Connection holder = source.getConnection()) {
                holder.setAutoCommit(false);
                holder.createStatement().execute("update notes set text = 'held'");
                assertThatThrownBy(() -> runtime.runScope("waiter", ofMillis(200), _ -> jdbc.execute(sql)))
                        .isInstanceOf(DeadlineExceededException.class);
                assertThat(jdbc.queryForObject("select lock_timeout()", Integer.class)).isEqualTo(3_600_000);
                assertThat(jdbc.queryForList("select x from system_range(1, 1000) where x > 0")).hasSize(1000);
            }
        });
    }

    private static final Semaphore CALLED = new Semaphore(0);

    public static int slowly(int value) {
        CALLED.release();
        LockSupport.parkNanos(10_000_000);
        return value;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBatchIsCutAndLeavesNoTransactionOpen(boolean prepared) {
        withDatabase(() -> {
            jdbc.execute("create alias slowly for '" + H2Test.class.getName() + ".slowly'");
            CALLED.drainPermits();
            String insert = "insert into notes (id) values (slowly(?))";
            List<Integer> ids = IntStream.range(0, 20_000).boxed().toList();
            CompletableFuture<Throwable> thrown = new CompletableFuture<>();
            Task<Boolean> batch = runtime.spawnRoot("batch", () -> thrown.complete(catchThrowable(prepared
                    ? () -> jdbc.batchUpdate(insert, ids.stream().map(id -> new Object[] {id}).toList())
                    : () -> jdbc.batchUpdate(
                            ids.stream().map(id -> insert.replace("?", "" + id)).toArray(String[]::new)))));
            CALLED.acquire(3);
            batch.cancel();
            assertThat(thrown.join()).hasCauseInstanceOf(SQLException.class);
            assertThat(jdbc.queryForList("select 1 from information_schema.sessions where contains_uncommitted"))
                    .isEmpty();
        });
    }
}
