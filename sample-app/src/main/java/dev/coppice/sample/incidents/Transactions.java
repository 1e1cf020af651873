package dev.coppice.sample.incidents;

import dev.coppice.CancellationToken;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Mistakes with connections and transactions. */
@Component
class Transactions {

    private static final int CROWD = 20;

    private final TaskRuntime runtime;
    private final DataSource dataSource;

    Transactions(TaskRuntime runtime, DataSource dataSource) {
        this.runtime = runtime;
        this.dataSource = dataSource;
    }

    void fanOutWithAConnection(Duration length) throws SQLException {
        try (Connection _ = dataSource.getConnection()) {
            runtime.runScope("transaction", scope -> {
                CancellationToken over = CancellationToken.create();
                for (int child = 0; child < CROWD; child++) {
                    scope.spawn("query", () -> holdAConnectionUntil(over));
                }
                runtime.shutdownToken().await(length);
                over.cancel();
            });
        }
    }

    private void holdAConnectionUntil(CancellationToken over) throws SQLException {
        try (Connection _ = dataSource.getConnection()) {
            over.await();
        }
    }

    @Transactional
    void shieldAWrite() {
        Tasks.shield(Duration.ofSeconds(1),
                () -> JdbcClient.create(dataSource).sql("delete from transfer where amount = 0").update());
    }
}
