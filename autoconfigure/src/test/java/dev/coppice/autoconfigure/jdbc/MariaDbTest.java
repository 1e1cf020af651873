package dev.coppice.autoconfigure.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.Server;
import java.io.IOException;
import java.sql.Connection;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class MariaDbTest extends MySqlContract {
    @BeforeAll
    @Override
    void start() throws Exception {
        Server maria = Server.mariaDb();
        started("jdbc:mariadb://127.0.0.1:" + maria.port() + "/test", maria);
    }

    @Override
    int streaming() {
        return 10;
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
