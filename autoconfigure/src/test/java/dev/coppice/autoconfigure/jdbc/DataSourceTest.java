package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.runner;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class DataSourceTest {
    private final ApplicationContextRunner h2 =
            runner().withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class));

    @Test
    void aPoolBehindBootsLazyProxyKeepsItsMeters() {
        try (App app = App.start(List.of(Application.class), "spring.datasource.connection-fetch=lazy")) {
            app.bean(JdbcTemplate.class).execute("select 1");
            assertThat(app.get("/actuator/prometheus").body()).contains("hikaricp_connections_pending")
                    .containsPattern("jdbc_connections_active.* 0.0");
        }
    }

    @Test
    void aPoolKeepsItsTypeItsSettingsAndItsMeters() {
        try (App app = App.start(List.of(Application.class), "spring.datasource.hikari.maximum-pool-size=3")) {
            assertThat(app.bean(HikariDataSource.class).getMaximumPoolSize()).isEqualTo(3);
            assertThat(app.json("/actuator/health").get("status").asString()).isEqualTo("UP");
            assertThat(app.get("/actuator/prometheus").body()).contains("hikaricp_connections_max")
                    .containsPattern("jdbc_connections_active.* 0.0").containsPattern("jdbc_connections_max.* 3.0");
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Hidden.class, Closed.class})
    void anApplicationsOwnClassCanStillBeInjectedByItsType(Class<?> type) {
        runner().withBean(type).run(context -> assertThat(context.getBean(DataSource.class)).isInstanceOf(type));
    }

    @Test
    void outsideATreeEverythingPassesThrough() {
        h2.run(context -> {
            try (Connection connection = context.getBean(DataSource.class).getConnection();
                    Statement statement = connection.createStatement()) {
                assertThat(connection.unwrap(JdbcConnection.class)).isInstanceOf(JdbcConnection.class);
                assertThat(statement.getConnection()).isSameAs(connection);
                assertThat(statement.executeQuery("select 1").getStatement()).isSameAs(statement);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"1h, 2", "0, 1"})
    void cleanupWorksDuringTheGraceAndAfterItOnlyInAShield(String grace, int rows) {
        h2.withPropertyValues("coppice.tasks.grace=" + grace).run(context -> {
            JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
            jdbc.execute("create table audit (id int)");
            CompletableFuture<Task<Void>> self = new CompletableFuture<>();
            self.complete(context.getBean(TaskRuntime.class).spawnRoot("job", () -> {
                self.join().cancel();
                catchThrowable(() -> jdbc.update("insert into audit values (1)"));
                Tasks.shield(ofHours(1), () -> jdbc.update("insert into audit values (2)"));
                return null;
            }));
            eventually(self.get()::isDone);
            assertThat(jdbc.queryForList("select id from audit")).hasSize(rows);
        });
    }

    @Test
    void aDriverThatIgnoresCancelHasItsConnectionAborted() {
        CompletableFuture<Boolean> executing = new CompletableFuture<>();
        CompletableFuture<Boolean> aborted = new CompletableFuture<>();
        Statement statement = fake(Statement.class, "execute", () -> executing.complete(true) && aborted.join());
        Connection connection = (Connection) Proxy.newProxyInstance(getClass().getClassLoader(),
                new Class<?>[] {Connection.class}, (_, method, _) -> switch (method.getName()) {
                    case "abort" -> aborted.complete(true);
                    case "getAutoCommit" -> false;
                    case "isWrapperFor" -> throw new AbstractMethodError("as in jTDS");
                    default -> statement;
                });
        runner().withBean(DataSource.class, () -> new DelegatingDataSource() {
            @Override
            public Connection getConnection() {
                return connection;
            }

            @Override
            public void afterPropertiesSet() {
                // It needs no target.
            }
        }).withPropertyValues("coppice.jdbc.cancel-timeout=10ms").run(context -> {
            DataSource source = context.getBean(DataSource.class);
            Task<Boolean> query = context.getBean(TaskRuntime.class)
                    .spawnRoot("query", () -> source.getConnection().createStatement().execute("select"));
            assertThat(executing).succeedsWithin(ofSeconds(30));
            query.cancel();
            assertThat(aborted).succeedsWithin(ofSeconds(30));
        });
    }

    private static <T> T fake(Class<T> type, String name, Callable<?> answer) {
        return type.cast(Proxy.newProxyInstance(DataSourceTest.class.getClassLoader(), new Class<?>[] {type},
                (_, method, _) -> method.getName().equals(name) ? answer.call() : null));
    }

    static class Hidden extends DriverManagerDataSource {}

    static final class Closed extends DriverManagerDataSource {}

    @EnableAutoConfiguration
    static class Application {}
}
