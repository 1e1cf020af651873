package dev.coppice.autoconfigure.limited;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.runner;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.spring.Limited;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.LongSupplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.resilience.annotation.ConcurrencyLimit;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** {@code @Limited} among Spring's own proxies. */
class ProxiesTest {
    private static App app;
    private static Limit limit;

    @BeforeAll
    static void start() {
        app = App.start(List.of(Application.class, Stock.class, Page.class), "coppice.limits.stock.permits=1",
                "coppice.limits.stock.max-waiters=0");
        limit = app.bean(TaskRuntime.class).limit("stock");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static long permitsFor(Runnable call) {
        LongSupplier acquired = () -> app.bean(TaskRuntime.class).snapshot().limits().get("stock").acquired();
        long before = acquired.getAsLong();
        call.run();
        return acquired.getAsLong() - before;
    }

    @Test
    void anHttpInterfaceIsLimited() {
        Remote remote = app.bean(Remote.class);
        assertThat(remote.limited(app.uri("/in-use"))).isOne();
        assertThat(remote.free(app.uri("/in-use"))).isZero();
    }

    @Test
    void aRepositoryIsLimitedByItsMethodOrItsType() {
        assertThat(permitsFor(() -> app.bean(ByMethod.class).countByTitle("x"))).isOne();
        assertThat(permitsFor(() -> app.bean(ByMethod.class).count())).isZero();
        assertThat(permitsFor(() -> app.bean(ByType.class).count())).isOne();
    }

    @Test
    void aCacheHitNeedsNoPermit() {
        Stock stock = app.bean(Stock.class);
        assertThat(permitsFor(() -> stock.cached(1))).isOne();
        assertThat(permitsFor(() -> stock.cached(1))).isZero();
    }

    @Test
    void thePermitStaysOutsideATransactionThatIsOutsideTheCache() {
        runner().withPropertyValues("coppice.limits.stock.permits=1")
                .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
                .withUserConfiguration(TransactionFirst.class, Stock.class).run(context -> {
                    Limit own = context.getBean(TaskRuntime.class).limit("stock");
                    List<Integer> atBegin = permitsAtBegin(context.getBean(JdbcTransactionManager.class), own);
                    context.getBean(Stock.class).cachedInATransaction(1);
                    assertThat(atBegin).containsExactly(1);
                });
    }

    private static List<Integer> permitsAtBegin(ConfigurableTransactionManager transactions, Limit of) {
        List<Integer> atBegin = new ArrayList<>();
        transactions.addListener(new TransactionExecutionListener() {
            @Override
            public void beforeBegin(TransactionExecution transaction) {
                atBegin.add(of.inUse());
            }
        });
        return atBegin;
    }

    @Test
    void eachRetryTakesAPermitBeforeItsTransaction() {
        List<Integer> atBegin = permitsAtBegin(app.bean(JpaTransactionManager.class), limit);
        assertThat(permitsFor(() -> catchThrowable(app.bean(Stock.class)::failing))).isEqualTo(3);
        assertThat(atBegin).containsExactly(1, 1, 1);
    }

    @Test
    void aCallWaitsAtAConcurrencyLimitBeforeItAsksForAPermit() throws InterruptedException {
        Stock stock = app.bean(Stock.class);
        CompletableFuture<Void> release = new CompletableFuture<>();
        Thread first = Thread.ofVirtual().start(() -> stock.throttled(release));
        eventually(() -> limit.inUse() == 1);
        FutureTask<Object> call = new FutureTask<>(() -> stock.throttled(release));
        Thread second = Thread.ofVirtual().start(call);
        eventually(() -> second.getState() == Thread.State.WAITING || call.isDone());
        release.complete(null);
        first.join();
        assertThat(call).succeedsWithin(ofSeconds(30));
    }

    @EnableAutoConfiguration
    @EnableCaching
    @EnableResilientMethods
    @EnableJpaRepositories(considerNestedRepositories = true)
    static class Application {
        @Bean
        CacheManager caches() {
            return new ConcurrentMapCacheManager();
        }

        @Bean
        Remote remote(RestClient.Builder clients) {
            return HttpServiceProxyFactory.builderFor(RestClientAdapter.create(clients.build())).build()
                    .createClient(Remote.class);
        }
    }

    @EnableTransactionManagement(order = 1)
    @EnableCaching(order = 2)
    @Import(ConcurrentMapCacheManager.class)
    static class TransactionFirst {
        @Bean
        JdbcTransactionManager transactions(DataSource source) {
            return new JdbcTransactionManager(source);
        }
    }

    interface Remote {
        @Limited("stock")
        @GetExchange
        int limited(URI uri);

        @GetExchange
        int free(URI uri);
    }

    @Entity(name = "Book")
    static class Book {
        @Id
        long id;
        String title;
    }

    interface ByMethod extends CrudRepository<Book, Long> {
        @Limited("stock")
        long countByTitle(String title);
    }

    @Limited("stock")
    interface ByType extends CrudRepository<Book, Long> {}

    @Limited("stock")
    static class Stock {
        @Cacheable("stock")
        public int cached(int id) {
            return id;
        }

        @Cacheable("stock")
        @Transactional
        public int cachedInATransaction(int id) {
            return id;
        }

        @Retryable(maxRetries = 2, delay = 0)
        @Transactional
        public void failing() {
            throw new IllegalStateException();
        }

        @ConcurrencyLimit(1)
        public Object throttled(CompletableFuture<?> release) {
            return release.join();
        }
    }

    @RestController
    static class Page {
        @GetMapping("/in-use")
        int inUse() {
            return limit.inUse();
        }
    }
}
