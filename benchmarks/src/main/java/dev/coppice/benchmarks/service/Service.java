package dev.coppice.benchmarks.service;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Knows nothing of Coppice, apart from how it fans out. */
@SpringBootApplication
@RestController
public class Service {

    private static final int CALLS = 4;
    /** Enough for every call of every request, so that none waits for a connection. */
    private static final int CONNECTIONS = 512;

    private final JdbcTemplate database;
    private final TransactionTemplate transaction;
    private final FanOut fanOut;
    private final RestClient onTheJdkClient;
    private final RestClient onApache;

    Service(
            JdbcTemplate database, TransactionTemplate transaction, FanOut fanOut, RestClient.Builder clients,
            @Value("${downstream}") String url) {
        this.transaction = transaction;
        this.database = database;
        this.fanOut = fanOut;
        this.onTheJdkClient = clients.baseUrl(url).build();
        this.onApache = clients.requestFactory(ClientHttpRequestFactoryBuilder.httpComponents()
                .withConnectionManagerCustomizer(
                        pool -> pool.setMaxConnTotal(CONNECTIONS).setMaxConnPerRoute(CONNECTIONS))
                .build()).build();
    }

    public static void main(String[] args) {
        SpringApplication.run(Service.class, args);
    }

    @GetMapping("/hello")
    String hello() {
        return "hello";
    }

    @GetMapping("/query")
    @Nullable String query() {
        return database.queryForObject("select name from product where id = ?", String.class,
                ThreadLocalRandom.current().nextInt(1000));
    }

    /** It takes the lower row first, so that two never deadlock. */
    @GetMapping("/transfer")
    String transfer() {
        int id = ThreadLocalRandom.current().nextInt(5000);
        transaction.executeWithoutResult(_ -> {
            database.update("update product set stock = stock - 1 where id = ?", id);
            database.update("update product set stock = stock + 1 where id = ?", id + 5000);
        });
        return "moved";
    }

    @GetMapping("/jdk-client")
    String callWithTheJdkClient() throws InterruptedException {
        return call(onTheJdkClient);
    }

    @GetMapping("/apache")
    String callWithApache() throws InterruptedException {
        return call(onApache);
    }

    private String call(RestClient client) throws InterruptedException {
        return String.join(",", fanOut.run(CALLS, () -> requireNonNull(client.get().retrieve().body(String.class))));
    }

    /** Makes a call several times at once. */
    interface FanOut {
        List<String> run(int times, Callable<String> call) throws InterruptedException;
    }
}
