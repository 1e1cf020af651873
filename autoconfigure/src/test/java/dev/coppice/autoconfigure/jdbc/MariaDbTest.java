package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.inATask;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskCancelledException;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.Server;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mariadb.jdbc.MariaDbBlob;

class MariaDbTest extends ServerContract {
    @BeforeAll
    @Override
    void start() throws Exception {
        Server maria = Server.mariaDb();
        started("jdbc:mariadb://127.0.0.1:" + maria.port() + "/test", maria);
    }

    @Override
    String sleep() {
        return "sleep(3600)";
    }

    @Override
    int running() {
        return server.queryForObject("select count(*) from information_schema.processlist "
                + "where id <> connection_id() and (info like '%sleep(%' or info like '%seq_1%')", Integer.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"result", "statement", "reading on"})
    void aStreamingResultIsCancelledAndNotDrained(String end) throws IOException {
        withPool(() -> {
            Throwable thrown = inATask(runtime, cancel -> {
                try (Connection connection = source.getConnection(); Statement stream = connection.createStatement()) {
                    stream.setFetchSize(10);
                    ResultSet rows = stream.executeQuery("select seq from seq_1_to_1000000000000");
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

    @Test
    void aLargeValueKeepsItsClass() throws IOException {
        withPool(() -> assertThat(jdbc.<Object>queryForObject("select x'01'", (row, _) -> row.getBlob(1)))
                .isInstanceOf(MariaDbBlob.class));
    }

    @Test
    void aStatementThatIgnoresItsCancelsCostsADozenConnectionsAtMost() throws IOException {
        withPool(() -> {
            relay.swallowKills();
            int before = relay.accepted();
            try (Connection connection = source.getConnection()) {
                cancelWhileRunning(true, () -> connection.createStatement().execute("select " + sleep()));
                assertThat(relay.accepted() - before).isBetween(2, 12);
            }
        });
    }
}
