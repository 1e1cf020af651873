package example.overload;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.apache.tomcat.jdbc.pool.PoolProperties;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Routes that queue where nothing is configured. Each serves 50 requests a second, and the locks 100. */
@RestController
class Bottlenecks implements AutoCloseable {
    private final HttpServer downstream =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000);
    private final ExecutorService servers = Executors.newFixedThreadPool(10);
    private final ExecutorService executor = Executors.newFixedThreadPool(5);
    private final Semaphore semaphore = new Semaphore(5);
    private final ReentrantLock lock = new ReentrantLock();
    private final RestClient client;
    private final JdbcTemplate otherPool;
    private final Queries queries;

    Bottlenecks(RestClient.Builder clients, @Qualifier("otherPool") DataSource pool, Queries queries)
            throws IOException {
        downstream.setExecutor(servers);
        downstream.createContext("/", exchange -> {
            try (exchange) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
                exchange.sendResponseHeaders(204, -1);
            }
        });
        downstream.start();
        this.client = clients.baseUrl("http://127.0.0.1:" + downstream.getAddress().getPort()).build();
        this.otherPool = new JdbcTemplate(pool);
        this.queries = queries;
        otherPool.execute("create alias nap for 'java.lang.Thread.sleep(long)'");
    }

    @GetMapping("/host")
    void host(@RequestParam(name = "hit", defaultValue = "false") boolean hit) {
        if (!hit) {
            client.get().retrieve().toBodilessEntity();
        }
    }

    @GetMapping("/executor")
    String executor() throws Exception {
        return executor.submit(() -> Service.nap(100)).get();
    }

    @GetMapping("/future")
    CompletableFuture<Void> future() {
        return CompletableFuture.runAsync(() -> LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100)), executor);
    }

    @GetMapping("/async")
    String async() throws Exception {
        return queries.query().get();
    }

    @RequestMapping("/semaphore")
    String semaphore() throws InterruptedException {
        semaphore.acquire();
        try {
            return Service.nap(100);
        } finally {
            semaphore.release();
        }
    }

    @GetMapping("/heap")
    String heap() throws InterruptedException {
        byte[] held = new byte[1 << 20];
        try {
            return semaphore();
        } finally {
            Reference.reachabilityFence(held);
        }
    }

    @GetMapping("/lock")
    String lock() throws InterruptedException {
        lock.lock();
        try {
            return Service.nap(10);
        } finally {
            lock.unlock();
        }
    }

    @GetMapping("/monitor")
    synchronized String monitor() throws InterruptedException {
        return Service.nap(10);
    }

    @GetMapping("/other-pool")
    void otherPool() {
        otherPool.queryForList("select nap(200)");
    }

    /** It has room for any number. */
    @GetMapping("/slow/{millis}")
    String slow(@PathVariable("millis") int millis) throws InterruptedException {
        return Service.nap(millis);
    }

    @Override
    public void close() {
        downstream.stop(0);
        servers.shutdownNow();
        executor.shutdownNow();
    }

    @Component
    static class Queries {
        private final JdbcTemplate database;

        Queries(JdbcTemplate database) {
            this.database = database;
        }

        @Async
        Future<String> query() {
            database.queryForList("select nap(200)");
            return CompletableFuture.completedFuture("done");
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAsync
    static class Beans {
        @Bean(defaultCandidate = false)
        DataSource otherPool() {
            PoolProperties settings = new PoolProperties();
            settings.setDriverClassName("org.h2.Driver");
            settings.setUrl("jdbc:h2:mem:other");
            settings.setMaxActive(10);
            settings.setMaxIdle(10);
            return new org.apache.tomcat.jdbc.pool.DataSource(settings);
        }
    }
}
