package dev.coppice.sample.products;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/** Ordinary blocking clients of the downstream services. They know nothing of Coppice. */
@Component
class Catalog {
    private final RestClient client;
    private final Downstreams services;

    Catalog(RestClient.Builder builder, Downstreams services) {
        this.client = builder.build();
        this.services = services;
    }

    long price(long id) {
        return get(services.price(), id, Long.class);
    }

    long stock(long id) {
        return get(services.stock(), id, Long.class);
    }

    List<Long> related(long id) {
        return List.of(get(services.related(), id, Long[].class));
    }

    private <T> T get(int port, long id, Class<T> type) {
        return requireNonNull(client.get().uri("http://127.0.0.1:{port}/{id}", port, id).retrieve().body(type));
    }
}
