package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import com.zaxxer.hikari.metrics.micrometer.MicrometerMetricsTrackerFactory;
import dev.coppice.Action;
import dev.coppice.CheckedConsumer;
import dev.coppice.OverloadedException;
import dev.coppice.Priority;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.Support;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.GateSnapshot;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** Hikari behind its gate, which orders borrowers with the switch, and serves them as they came without. */
@ParameterizedClass(name = "ordered: {0}")
@ValueSource(booleans = {true, false})
class PoolGateTest {
    @Parameter
    boolean ordered;

    private TaskRuntime runtime;

    private static HikariDataSource newPool() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:mem:gate");
        pool.setMaximumPoolSize(1);
        return pool;
    }

    private ApplicationContextRunner runner() {
        return Support.runner().withPropertyValues("coppice.web.shedding.enabled=" + ordered);
    }

    private void withPool(CheckedConsumer<HikariDataSource, Throwable> test) {
        runner().withBean("pool", HikariDataSource.class, PoolGateTest::newPool).run(context -> {
            runtime = context.getBean(TaskRuntime.class);
            test.accept(context.getBean(HikariDataSource.class));
            assertThat(List.of(gate().inUse(), gate().waiting())).as("left over").containsOnly(0);
        });
    }

    private List<GateSnapshot> gates() {
        return runtime.snapshot().gates().stream().filter(gate -> gate.kind() == GateSnapshot.Kind.CONNECTIONS)
                .toList();
    }

    private GateSnapshot gate() {
        return gates().getFirst();
    }

    private static boolean borrow(DataSource pool) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            return connection.isValid(0);
        }
    }

    @Test
    void aConnectionThatIsEvictedAbortedOrClosedTwiceReturnsOnePermit() {
        withPool(pool -> {
            pool.evictConnection(pool.getConnection());
            assertThat(gate().inUse()).isZero();
            Connection aborted = pool.getConnection();
            aborted.abort(Runnable::run);
            assertThat(gate().inUse()).isZero();
            aborted.close();
            try (Connection _ = pool.getConnection()) {
                aborted.close();
                assertThat(gate().inUse()).isOne();
            }
        });
    }

    @Test
    void aConnectionThatHikariFindsBrokenNeedNotBeClosed() {
        withPool(pool -> {
            Connection broken = pool.getConnection();
            try (Statement statement = broken.createStatement()) {
                assertThatThrownBy(() -> statement.execute("call signal('08006', 'The server has gone.')"))
                        .isInstanceOf(SQLException.class);
            }
            assertThat(broken.isClosed()).isTrue();
            assertThat(borrow(pool)).isTrue();
        });
    }

    @Test
    void itFollowsThePoolsSize() {
        withPool(pool -> {
            try (Connection _ = pool.getConnection()) {
                pool.getHikariConfigMXBean().setMaximumPoolSize(2);
                assertThat(runtime.spawnRoot("second", () -> borrow(pool)).join()).isTrue();
                assertThat(gate().capacity()).isEqualTo(2);
            }
        });
    }

    @Test
    void aTimeoutIsThePoolsOwn() {
        withPool(pool -> {
            pool.setConnectionTimeout(250);
            try (Connection _ = pool.getConnection()) {
                assertThat(CompletableFuture.supplyAsync(() -> catchThrowable(pool::getConnection)).join())
                        .isInstanceOf(SQLTransientConnectionException.class)
                        .hasMessageContaining("Connection is not available, request timed out")
                        .hasMessageContaining("ms for its turn");
            }
        });
    }

    @Test
    void hikarisMetersCountThoseWhoWaitAtTheGateAndTheirTime() {
        withPool(pool -> {
            MeterRegistry meters = new SimpleMeterRegistry();
            pool.setMetricsTrackerFactory(new MicrometerMetricsTrackerFactory(meters));
            Task<Boolean> waiter;
            long waited;
            try (Connection _ = pool.getConnection()) {
                waiter = runtime.spawnRoot("waiter", () -> borrow(pool));
                eventually(() -> gate().waiting() == 1);
                long since = System.nanoTime();
                assertThat(meters.get("hikaricp.connections.pending").gauge().value()).isOne();
                assertThat(meters.get("hikaricp.connections.active").gauge().value()).isOne();
                eventually(() -> System.nanoTime() - since > 100_000_000);
                waited = System.nanoTime() - since;
            }
            waiter.join();

            assertThat(meters.get("hikaricp.connections.acquire").timer().count()).isEqualTo(2);
            assertThat(meters.get("hikaricp.connections.acquire").timer().max(TimeUnit.NANOSECONDS))
                    .isGreaterThan(waited);
        });
    }

    @Test
    void withoutTheSwitchAnApplicationThatReadsHikarisOwnCountFindsItsBorrowersThere() {
        assumeTrue(!ordered);
        withPool(pool -> {
            List<Task<Boolean>> waiters;
            try (Connection _ = pool.getConnection()) {
                Task<Boolean> earlier = runtime.spawnRoot("earlier", () -> borrow(pool));
                eventually(() -> gate().waiting() == 1);
                HikariPoolMXBean own = pool.getHikariPoolMXBean();
                waiters = List.of(earlier, runtime.spawnRoot("later", () -> borrow(pool)));
                eventually(() -> own.getThreadsAwaitingConnection() == 2);
                assertThat(gate().waiting()).isEqualTo(2);
            }
            assertThat(waiters).allMatch(Task::join);
        });
    }

    /** Holds {@code depth} connections at once, and runs {@code between} once it has the first. */
    private static boolean nest(DataSource pool, int depth, Action<Exception> between) throws Exception {
        try (Connection _ = pool.getConnection()) {
            between.run();
            return depth == 1 || nest(pool, depth - 1, () -> {});
        }
    }

    @Test
    void withTheSwitchAConnectionIsKeptForSecondBorrowsOnceOneHasBeenSeen() {
        assumeTrue(ordered);
        withPool(pool -> {
            pool.setMaximumPoolSize(3);
            nest(pool, 2, () -> {});
            CompletableFuture<Void> goOn = new CompletableFuture<>();
            List<Task<Boolean>> clients = Stream.generate(
                    () -> runtime.spawnRoot("client", () -> nest(pool, 2, goOn::join))).limit(30).toList();
            eventually(() -> gate().waiting() == 28);

            goOn.complete(null);

            assertThat(clients).allMatch(Task::join);
            assertThat(nestedWaits()).singleElement().asString().contains("the same thread", "REQUIRES_NEW");
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aDeadlockThatComesUnforeseenIsNamedAndWithTheSwitchCostsOneCaller(int depth) {
        withPool(pool -> {
            pool.setMaximumPoolSize(3);
            CyclicBarrier all = new CyclicBarrier(3);
            List<Task<Throwable>> clients = Stream.generate(() -> runtime.spawnRoot("client",
                    () -> catchThrowable(() -> nest(pool, depth, all::await)))).limit(3).toList();

            eventually(() -> !nestedWaits().isEmpty());

            if (ordered) {
                assertThat(clients.stream().map(Task::join).filter(Objects::nonNull)).hasSizeBetween(1, depth - 1)
                        .allMatch(refusal -> refusal.getCause() instanceof OverloadedException);
                assertThat(Stream.generate(() -> runtime.spawnRoot("later", () -> nest(pool, 2, () -> {}))).limit(30)
                        .toList()).allMatch(Task::join);
            } else {
                eventually(() -> gate().waiting() == 3);
                assertThat(gate().inUse()).isEqualTo(3);
            }
            clients.forEach(Task::cancel);
            eventually(() -> clients.stream().allMatch(Task::isDone));
        });
    }

    private List<Finding> nestedWaits() {
        return runtime.snapshot().findings().stream()
                .filter(finding -> finding.type() == Finding.Type.NESTED_CONNECTION_WAIT).toList();
    }

    @Test
    void aCancelledBorrowerLeavesTheLine() {
        withPool(pool -> {
            try (Connection _ = pool.getConnection()) {
                CompletableFuture<Throwable> thrown = new CompletableFuture<>();
                Task<Boolean> borrower =
                        runtime.spawnRoot("borrower", () -> thrown.complete(catchThrowable(pool::getConnection)));
                eventually(() -> gate().waiting() == 1);
                borrower.cancel();
                assertThat(thrown.join()).isInstanceOf(SQLException.class);
                assertThat(gate().withdrawn()).isOne();
            }
        });
    }

    @Test
    void aTreeThatHoldsAConnectionAndNeedsASecondGoesFirst() {
        assumeTrue(ordered);
        withPool(pool -> {
            pool.setMaximumPoolSize(2);
            List<String> served = new CopyOnWriteArrayList<>();
            Connection other = pool.getConnection();
            CompletableFuture<Void> goOn = new CompletableFuture<>();
            Task<Boolean> nested = runtime.spawnRoot("nested", () -> {
                try (Connection _ = pool.getConnection()) {
                    goOn.join();
                    try (Connection _ = pool.getConnection()) {
                        return served.add("nested");
                    }
                }
            });
            eventually(() -> pool.getHikariPoolMXBean().getActiveConnections() == 2);
            Task<Boolean> critical = runtime.spawnRoot("client", () -> runtime.rootScope("message", "critical")
                    .priority(Priority.CRITICAL).call(_ -> borrow(pool) && served.add("critical")));
            eventually(() -> gate().waiting() == 1);
            goOn.complete(null);
            eventually(() -> pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 1);
            other.close();
            assertThat(nested.join() && critical.join()).isTrue();
            assertThat(served).containsExactly("nested", "critical");
        });
    }

    @Test
    void aLazyWrapperTakesNoPermitAndItsPoolDoes() {
        runner().withBean("pool", HikariDataSource.class, PoolGateTest::newPool).withUserConfiguration(Wrapped.class)
                .run(context -> {
                    runtime = context.getBean(TaskRuntime.class);
                    assertThat(gates()).map(GateSnapshot::name).containsExactlyInAnyOrder("hidden", "pool");
                    for (String name : List.of("lazy", "hidden")) {
                        try (Connection handle = context.getBean(name, DataSource.class).getConnection()) {
                            assertThat(gates()).map(GateSnapshot::inUse).containsOnly(0);
                            handle.createStatement().close();
                            assertThat(gates().stream().mapToInt(GateSnapshot::inUse).sum()).isOne();
                        }
                    }
                });
    }

    static class Wrapped implements AutoCloseable {
        private final HikariDataSource noBean = newPool();

        @Bean
        DataSource hidden() {
            return new LazyConnectionDataSourceProxy(noBean);
        }

        @Bean
        DataSource lazy(HikariDataSource pool) {
            return new LazyConnectionDataSourceProxy(pool);
        }

        @Override
        public void close() {
            noBean.close();
        }
    }
}
