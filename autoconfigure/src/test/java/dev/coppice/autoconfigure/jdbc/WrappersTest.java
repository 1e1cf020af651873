package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.inATask;
import static dev.coppice.autoconfigure.Support.runner;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.coppice.DeadlineExceededException;
import dev.coppice.Task;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskRuntime;
import java.net.URI;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import net.ttddyy.dsproxy.proxy.ProxyJdbcObject;
import net.ttddyy.dsproxy.support.ProxyDataSourceBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Beside what applications put around their pools, on a primary and a second server that stands for its replica. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WrappersTest {

    private Postgres primary;
    private Postgres replica;

    @BeforeAll
    void start() throws Exception {
        primary = Postgres.start();
        replica = Postgres.start();
        on(primary).execute("create table notes (id int)");
    }

    @AfterAll
    void stop() throws Exception {
        for (Postgres each : Stream.of(primary, replica).filter(Objects::nonNull).toList()) {
            each.stop().close();
        }
    }

    private static JdbcTemplate on(Postgres server) {
        return new JdbcTemplate(new DriverManagerDataSource(server.url(), Postgres.USER, Postgres.USER));
    }

    private static HikariDataSource pool(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setUsername(Postgres.USER);
        pool.setPassword(Postgres.USER);
        pool.setMaximumPoolSize(1);
        return pool;
    }

    private static TransactionTemplate transaction(DataSource source, boolean readOnly) {
        TransactionTemplate template = new TransactionTemplate(new JdbcTransactionManager(source));
        template.setReadOnly(readOnly);
        return template;
    }

    private static boolean isOnThePrimary(JdbcTemplate jdbc) {
        return jdbc.queryForObject("select count(*) > 0 from pg_tables where tablename = 'notes'", Boolean.class);
    }

    /** Cancels a transaction while it sleeps on {@code server}. */
    private static void cancelOn(Postgres server, TaskRuntime runtime, DataSource source, boolean readOnly) {
        BooleanSupplier sleeps =
                () -> !on(server).queryForList("select 1 from pg_stat_activity where wait_event = 'PgSleep'").isEmpty();
        Task<Void> task = runtime.spawnRoot("sleeper", () -> transaction(source, readOnly)
                .executeWithoutResult(_ -> new JdbcTemplate(source).execute("select pg_sleep(3600)")));
        eventually(sleeps::getAsBoolean);
        task.cancel();
        assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
        assertThat(sleeps.getAsBoolean()).isFalse();
    }

    @Test
    void aTransactionManagerThatWasGivenThePoolItselfStillRollsBackAndIsCancelled() {
        HikariDataSource pool = pool(primary.url());
        runner().withBean(DataSource.class, () -> pool)
                .withBean(PlatformTransactionManager.class, () -> new JdbcTransactionManager(pool)).run(context -> {
                    JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
                    TransactionTemplate bean =
                            new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
                    for (TransactionTemplate each : List.of(bean, transaction(pool, false))) {
                        each.executeWithoutResult(status -> {
                            jdbc.update("insert into notes values (1)");
                            status.setRollbackOnly();
                        });
                    }
                    assertThat(inATask(context.getBean(TaskRuntime.class), cancel -> bean.executeWithoutResult(_ -> {
                        jdbc.update("insert into notes values (2)");
                        cancel.run();
                    }))).hasMessageContaining("rolled back");

                    assertThat(on(primary).queryForList("select id from notes")).isEmpty();
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReadOnlyTransactionGoesToTheReplicaBehindDatasourceProxyAndIsCancelledThere(boolean poolsAreBeans) {
        try (HikariDataSource writer = pool(primary.url()); HikariDataSource reader = pool(replica.url())) {
            runner().withPropertyValues(ServerContract.FOR_EVER).run(context -> {
                UnaryOperator<DataSource> asBean = source ->
                        (DataSource) context.getAutowireCapableBeanFactory().initializeBean(source, "source");
                LazyConnectionDataSourceProxy lazy =
                        new LazyConnectionDataSourceProxy(poolsAreBeans ? asBean.apply(writer) : writer);
                lazy.setReadOnlyDataSource(poolsAreBeans ? asBean.apply(reader) : reader);
                DataSource source = asBean.apply(ProxyDataSourceBuilder.create(lazy).build());
                TaskRuntime runtime = context.getBean(TaskRuntime.class);

                for (boolean readOnly : List.of(true, false)) {
                    runtime.runScope("query", _ -> transaction(source, readOnly).executeWithoutResult(
                            _ -> assertThat(isOnThePrimary(new JdbcTemplate(source))).isNotEqualTo(readOnly)));
                    cancelOn(readOnly ? replica : primary, runtime, source, readOnly);
                }
                try (Connection held = source.getConnection()) {
                    assertThat(held).isInstanceOf(ProxyJdbcObject.class);
                    held.createStatement().close();
                    assertThatThrownBy(() -> runtime.runScope(
                            "waiter", ofMillis(50), _ -> new JdbcTemplate(source).execute("select 1")))
                            .isInstanceOf(DeadlineExceededException.class);
                }
            });
        }
    }

    @Test
    void awsWrapperKeepsBothItsConnectionsAndEachCancelGoesToTheServerInUse() {
        String hosts = Stream.of(primary, replica).map(each -> URI.create(each.url().substring(5)).getAuthority())
                .collect(Collectors.joining(","));
        HikariDataSource pool = pool("jdbc:aws-wrapper:postgresql://" + hosts + URI.create(primary.url().substring(5))
                .getPath() + "?wrapperPlugins=readWriteSplitting&singleWriterConnectionString=true");
        runner().withPropertyValues(ServerContract.FOR_EVER).withBean(DataSource.class, () -> pool).run(context -> {
            DataSource source = context.getBean(DataSource.class);
            TaskRuntime runtime = context.getBean(TaskRuntime.class);
            JdbcTemplate jdbc = new JdbcTemplate(source);
            Set<Integer> backends = new HashSet<>();

            for (boolean readOnly : List.of(false, true, false, true, true, false)) {
                runtime.runScope("query", _ -> transaction(source, readOnly).executeWithoutResult(_ -> {
                    assertThat(isOnThePrimary(jdbc)).isNotEqualTo(readOnly);
                    backends.add(jdbc.queryForObject("select pg_backend_pid()", Integer.class));
                }));
                cancelOn(readOnly ? replica : primary, runtime, source, readOnly);
            }

            assertThat(backends).hasSize(2);
        });
    }

    @Test
    void aConnectionThatComesFromNoPoolKeepsItsDriversInterfaces() {
        runner().withBean(DataSource.class, () -> on(primary).getDataSource()).run(context -> {
            DataSource source = context.getBean(DataSource.class);
            try (Connection connection = source.getConnection(); Statement query = connection.createStatement()) {
                ResultSet rows = query.executeQuery("select pg_backend_pid()");
                rows.next();
                assertThat(((PGConnection) connection).getBackendPID()).isEqualTo(rows.getInt(1));
                assertThat(query.getConnection()).isSameAs(connection);
                assertThat(rows.getStatement()).isSameAs(query);
            }
            cancelOn(primary, context.getBean(TaskRuntime.class), source, false);
        });
    }
}
