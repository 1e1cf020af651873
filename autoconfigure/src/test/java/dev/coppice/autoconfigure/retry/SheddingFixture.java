package dev.coppice.autoconfigure.retry;

import static dev.coppice.autoconfigure.retry.Service.thrice;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.App;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** A service with only the shedding switch, among services without Coppice. */
abstract class SheddingFixture {

    static App app;
    final Peer peer = new Peer();

    SheddingFixture() throws IOException {}

    @BeforeAll
    static void start() {
        app = Service.start(Object.class, "coppice.web.shedding.enabled=true", "coppice.web.tenant-header=X-Tenant",
                "coppice.limits.one.permits=1", "coppice.limits.one.max-waiters=0",
                "coppice.limits.one.hosts=localhost", "logging.level.org.apache.catalina=off");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @AfterEach
    void stopThePeer() {
        peer.close();
    }

    static HttpResponse<String> get(Callable<Object> handler, String... headers) {
        return Service.get(app, handler, headers);
    }

    String call(String client, String body) throws IOException {
        return app.bean(Clients.class).call(client, peer.url() + "/stock", body);
    }

    String call() throws IOException {
        return call("RestClient on jdk", null);
    }

    static void pass(Duration time) {
        app.bean(Service.class).nanos.addAndGet(time.toNanos());
    }

    double retries(String outcome) {
        return app.bean(MeterRegistry.class).get("coppice.retries").tags("host", peer.host(), "outcome", outcome)
                .counter().count();
    }

    void useUpTheBudget() {
        peer.answer(500);
        for (int request = 0; request < 5; request++) {
            get(() -> thrice(this::call));
        }
        assertThat(peer.arrivals).hasSize(15);
        peer.arrivals.clear();
    }
}
