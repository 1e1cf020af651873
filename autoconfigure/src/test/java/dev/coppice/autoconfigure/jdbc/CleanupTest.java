package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.inATask;
import static dev.coppice.autoconfigure.Support.runner;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.arjuna.ats.jta.TransactionManager;
import dev.coppice.DeadlineExceededException;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.Server;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import javax.transaction.xa.XAResource;
import net.javacrumbs.shedlock.core.DefaultLockingTaskExecutor;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockingTaskExecutor;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Other people's cleanup, after a cancellation. */
class CleanupTest {
    private final ApplicationContextRunner h2 =
            runner().withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class));

    @Test
    void aRedissonLockIsReleasedAfterADeadlineHasCancelledSql() throws Exception {
        try (Server redis = Server.redis()) {
            Config config = new Config();
            config.useSingleServer().setAddress("redis://127.0.0.1:" + redis.port());
            RedissonClient client = Redisson.create(config);
            h2.withPropertyValues("coppice.tasks.grace=1h").run(context -> {
                JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
                TaskRuntime runtime = context.getBean(TaskRuntime.class);
                RLock lock = client.getLock("order");
                jdbc.execute("select 1");
                Task<Void> job = runtime.spawnRoot("job", () -> {
                    lock.lock();
                    runtime.runScope("work", ofMillis(500), _ -> {
                        try {
                            jdbc.execute("select sum(x * x % 7) from system_range(1, 1000000000000)");
                        } finally {
                            if (lock.isHeldByCurrentThread()) {
                                lock.unlock();
                            }
                        }
                    });
                });
                assertThatThrownBy(job::join).isInstanceOf(DeadlineExceededException.class);
                assertThat(lock.isLocked()).isFalse();
            });
            client.shutdown();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"throws", "asks", "is interrupted", "never notices"})
    void aShedLockJobThatEndsLongAfterItsCancellationUnlocks(String how) {
        Duration grace = ofSeconds(1);
        h2.withPropertyValues("coppice.tasks.grace=" + grace).run(context -> {
            JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
            jdbc.execute("create table shedlock (name varchar(64) primary key, lock_until timestamp, "
                    + "locked_at timestamp, locked_by varchar(255))");
            JdbcTemplateLockProvider locks = new JdbcTemplateLockProvider(jdbc);
            LockConfiguration lock = new LockConfiguration(Instant.now(), "job", ofHours(1), Duration.ZERO);
            locks.lock(lock).orElseThrow().unlock();
            inATask(context.getBean(TaskRuntime.class), cancel -> new DefaultLockingTaskExecutor(locks).executeWithLock(
                    (LockingTaskExecutor.Task) () -> {
                        cancel.run();
                        new CompletableFuture<>().completeOnTimeout(0, grace.toMillis() + 1, MILLISECONDS).join();
                        switch (how) {
                            case "throws" -> Tasks.checkpoint();
                            case "asks" -> Tasks.isCancelled();
                            case "is interrupted" -> waitForever();
                            default -> { }
                        }
                    }, lock));
            assertThat(locks.lock(lock)).isPresent();
        });
    }

    @ParameterizedTest
    @CsvSource({"before, rollback", "prepare, prepare commit"})
    void anXaTransactionRollsBackOrCommitsUninterrupted(String when, String expected) {
        System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", "target/narayana");
        System.setProperty("CoordinatorEnvironmentBean.transactionStatusManagerEnable", "false");
        jakarta.transaction.TransactionManager narayana = TransactionManager.transactionManager();
        runner().withBean(JtaTransactionManager.class, () -> new JtaTransactionManager(narayana)).run(context -> {
            Set<String> calls = new LinkedHashSet<>();
            Throwable thrown = inATask(context.getBean(TaskRuntime.class), cancel ->
                    new TransactionTemplate(context.getBean(JtaTransactionManager.class)).executeWithoutResult(_ -> {
                        for (int resource = 0; resource < 2; resource++) {
                            assertThatCode(() -> narayana.getTransaction().enlistResource(resource(calls, cancel)))
                                    .doesNotThrowAnyException();
                        }
                        if (when.equals("before")) {
                            cancel.run();
                        }
                    }));
            assertThat(String.join(" ", calls)).isEqualTo(expected);
            assertThat(thrown == null).isEqualTo(expected.contains("commit"));
        });
    }

    /** Notes the calls of the two phases, and any that finds the flag set. Preparing cancels the task. */
    private static XAResource resource(Set<String> calls, Runnable cancel) {
        return Mockito.mock(XAResource.class, call -> {
            String name = call.getMethod().getName();
            if (name.equals("prepare")) {
                cancel.run();
            }
            if (Set.of("prepare", "commit", "rollback").contains(name)) {
                calls.add(name + (Thread.currentThread().isInterrupted() ? " (interrupted)" : ""));
            }
            return Mockito.RETURNS_DEFAULTS.answer(call);
        });
    }
}
