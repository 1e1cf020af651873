package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.inATask;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskCancelledException;
import dev.coppice.Tasks;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What MySQL and MariaDB have in common. */
abstract class MySqlContract extends ServerContract {

    @Override
    String sleep() {
        return "sleep(3600)";
    }

    @Override
    int running() {
        return server.queryForObject("select count(*) from information_schema.processlist where id <> connection_id() "
                + "and (state = 'User sleep' or info like '%endless%')", Integer.class);
    }

    @Override
    List<String> routines() {
        return List.of("create function long_wait() returns int no sql return sleep(3600)",
                "create function take_lock() returns int no sql return get_lock('it', 0)", """
                create procedure transfer()
                begin start transaction; insert into notes values (1); delete from digits where sleep(3600); commit; end
                """, "create table digits (n int)",
                "insert into digits values (0),(1),(2),(3),(4),(5),(6),(7),(8),(9)");
    }

    @Override
    String lock() {
        return "select get_lock('it', 0)";
    }

    @Override
    boolean isLocked() {
        return server.queryForObject("select is_used_lock('it') is not null", Boolean.class);
    }

    @Override
    String ownTransaction() {
        return "call transfer()";
    }

    @Override
    String sessionId() {
        return "select connection_id()";
    }

    /** The fetch size that makes a result stream. */
    abstract int streaming();

    @ParameterizedTest
    @ValueSource(strings = {"result", "statement", "reading on"})
    void aStreamingResultIsCancelledAndNotDrained(String end) throws IOException {
        String tables = IntStream.range(0, 14).mapToObj(n -> "digits d" + n).collect(Collectors.joining(", "));
        withPool(() -> {
            Throwable thrown = inATask(runtime, cancel -> {
                try (Connection connection = source.getConnection(); Statement stream = connection.createStatement()) {
                    stream.setFetchSize(streaming());
                    // With a hash join, MySQL would take long to find the first row.
                    ResultSet rows = stream.executeQuery("select /*+ no_bnl() */ d0.n as endless from " + tables);
                    cancel.run();
                    switch (end) {
                        case "result" -> rows.close();
                        case "statement" -> Tasks.checkpoint();
                        default -> {
                            while (rows.next()) {
                                rows.getLong(1);
                            }
                        }
                    }
                    Tasks.checkpoint();
                }
            });

            assertThat(thrown).isInstanceOfAny(SQLException.class, TaskCancelledException.class);
        }, FOR_EVER);
    }
}
