package dev.coppice.autoconfigure.cutting;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** POSTs of several effects, under random deadlines, disconnects and shedding, in real time. */
class WholeOrNothingTest {

    private static final long SEED = Long.getLong("seed", 20_261_231);
    private static final int CLIENTS = 48;
    private static final int EFFECTS = 3;
    private static final int LEFT = 0;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachIsDoneWholeOrNotAtAllAndItsStatusSaysWhich(boolean virtual) throws Exception {
        Map<Integer, Integer> statuses = new ConcurrentHashMap<>();
        try (Downstream downstream = new Downstream(); App app = App.start(List.of(Orders.class),
                "spring.threads.virtual.enabled=" + virtual, "spring.datasource.hikari.maximum-pool-size=3",
                "coppice.web.shedding.enabled=true", "coppice.web.deadline-header.accept=true",
                "coppice.web.request-timeout=5s", "coppice.web.paths[0].pattern=/orders/**",
                "coppice.web.paths[0].cancel-on-disconnect=true", "coppice.web.paths[0].safe=false",
                "coppice.limits.host.adaptive=true", "coppice.limits.host.hosts=" + downstream.host(),
                "spring.jpa.open-in-view=false", "test.downstream=http://" + downstream.host())) {
            JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
            jdbc.execute("create table step (id int); create alias pause for 'java.lang.Thread.sleep(long)'");
            AtomicInteger ids = new AtomicInteger();
            long giveUp = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
            try (ExecutorService clients = Executors.newThreadPerTaskExecutor(Thread.ofPlatform().factory())) {
                for (int client = 0; client < CLIENTS; client++) {
                    clients.submit(() -> {
                        while (!hasSeenEverything(statuses) && System.nanoTime() < giveUp) {
                            int id = ids.incrementAndGet();
                            statuses.put(id, order(app, id));
                        }
                        return null;
                    });
                }
            }
            eventually(() -> app.bean(TaskRuntime.class).snapshot().roots().get("request").live() == 0);

            Map<Integer, Long> done = Stream.concat(jdbc.queryForList("select id from step", Integer.class).stream(),
                    downstream.calls.stream().filter(call -> call.startsWith("POST /charge "))
                            .map(call -> Integer.valueOf(call.substring("POST /charge ".length()))))
                    .collect(Collectors.groupingBy(id -> id, Collectors.counting()));
            assertThat(statuses).as("seed " + SEED).hasSize(ids.get()).allSatisfy((id, status) ->
                    assertThat(done.getOrDefault(id, 0L).intValue()).as("order %d, answered %d", id, status)
                            .isIn(status == LEFT ? List.of(0, EFFECTS) : List.of(status == 200 ? EFFECTS : 0)));
            assertThat(Set.copyOf(statuses.values())).containsExactlyInAnyOrder(LEFT, 200, 503, 504);
        }
    }

    private static boolean hasSeenEverything(Map<Integer, Integer> statuses) {
        return Stream.of(LEFT, 200, 503, 504).allMatch(each -> Collections.frequency(statuses.values(), each) >= 100);
    }

    private static int order(App app, int id) throws Exception {
        Random random = new Random(new Random(SEED + id).nextLong());
        URI uri = app.uri("/orders/" + id + "/" + random.nextInt(Orders.SHAPES));
        if (random.nextInt(5) == 0) {
            try (Socket socket = new Socket(uri.getHost(), uri.getPort())) {
                socket.getOutputStream().write(("POST " + uri.getPath() + " HTTP/1.1\r\nHost: shop\r\n"
                        + "Content-Length: 0\r\n\r\n").getBytes(UTF_8));
                socket.setSoTimeout(1 + random.nextInt(200));
                catchThrowable(socket.getInputStream()::read);
                return LEFT;
            }
        }
        return app.client().send(HttpRequest.newBuilder(uri).POST(HttpRequest.BodyPublishers.noBody())
                .header("X-Request-Timeout-Ms", "" + (random.nextBoolean() ? 5000 : random.nextInt(300))).build(),
                HttpResponse.BodyHandlers.discarding()).statusCode();
    }

    @EnableAutoConfiguration
    @RestController
    static class Orders {
        static final int SHAPES = 4;

        private final ObjectProvider<JdbcTemplate> jdbc;
        private final ObjectProvider<TransactionTemplate> transactions;
        private final TaskRuntime runtime;
        private final RestClient client;

        Orders(ObjectProvider<JdbcTemplate> jdbc, ObjectProvider<TransactionTemplate> transactions, TaskRuntime runtime,
                RestClient.Builder clients, Environment environment) {
            this.jdbc = jdbc;
            this.transactions = transactions;
            this.runtime = runtime;
            this.client = clients.baseUrl(environment.getProperty("test.downstream")).build();
        }

        @PostMapping("/orders/{id}/{shape}")
        void order(@PathVariable int id, @PathVariable int shape) {
            switch (shape) {
                case 0 -> inOrder(this::read, () -> commit(id), () -> charge(id), () -> commit(id));
                case 1 -> inOrder(this::read, () -> charge(id), this::read, () -> write(id), () -> commit(id));
                case 2 -> inOrder(() -> catchThrowable(this::read), () -> commit(id), () -> charge(id), this::read,
                        () -> commit(id));
                default -> runtime.runScope("parts", scope -> {
                    scope.spawn("stock", () -> inOrder(this::read, () -> commit(id)));
                    scope.spawn("payment", () -> inOrder(this::read, () -> charge(id), () -> write(id)));
                });
            }
        }

        private static void inOrder(Runnable... steps) {
            Stream.of(steps).forEach(Runnable::run);
        }

        private void read() {
            jdbc.getObject().execute("select pause(10)");
            client.get().uri("/price").retrieve().toBodilessEntity();
        }

        private void write(int id) {
            jdbc.getObject().update("insert into step values (?)", id);
        }

        private void commit(int id) {
            transactions.getObject().executeWithoutResult(_ -> {
                write(id);
                jdbc.getObject().execute("select pause(5)");
            });
        }

        private void charge(int id) {
            client.post().uri("/charge").body("" + id).retrieve().toBodilessEntity();
        }
    }
}
