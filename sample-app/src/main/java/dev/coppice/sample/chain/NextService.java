package dev.coppice.sample.chain;

import static java.util.Objects.requireNonNull;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Profile;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/** An ordinary client with retries, which knows nothing of Coppice. */
@Component
@Profile("chain")
@EnableResilientMethods
class NextService {
    private final RestClient client;
    private final String url;

    NextService(RestClient.Builder builder, @Value("${sample.next}") String url) {
        this.client = builder.build();
        this.url = url;
    }

    boolean exists() {
        return !url.isEmpty();
    }

    @Retryable(maxRetries = 2, delay = 100)
    String call() {
        return requireNonNull(client.get().uri(url + "/chain").retrieve().body(String.class));
    }
}
